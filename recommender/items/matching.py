"""Finds a model's items in someone else's words: by IMDb id, ISBN, the same id, or title and year."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue
from recommender.ratings.data import UNKNOWN, Ratings

_ARTICLES = "the|a|an|la|le|les|l|el|il|das|der|die|los|las"


class Matcher:
    def __init__(self, ratings: Ratings, catalogue: Catalogue) -> None:
        self.ratings, self.catalogue = ratings, catalogue
        self.by_code: dict[str, int] = {}
        self.by_name: dict[str, list[tuple[int, int | None]]] = defaultdict(list)
        self._names_of: list[list[str]] = []
        for number, item in enumerate(ratings.item_ids):
            self.by_code.update(dict.fromkeys(_codes(item, catalogue), number))
            names, year = _names(catalogue.label(item))
            self._names_of.append(names)
            for name in names:
                self.by_name[name].append((number, year))

    def find(self, item: str, theirs: Catalogue, shares_ids: bool = True) -> int:
        """The model's number for an item that `theirs` describes, or UNKNOWN."""
        for code in _codes(item, theirs):
            if code in self.by_code:
                return self.by_code[code]
        names, year = _names(theirs.label(item))
        same = int(self.ratings.find_items([item])[0])
        if same != UNKNOWN:
            # Two sites both have an item 17; where both name it, the names must agree.
            both = theirs.get(item, "title") and self.catalogue.get(item, "title")
            if _agree(names, self._names_of[same]) if both else shares_ids:
                return same
        original = _names(theirs.get(item, "originaltitle"))[0]
        for name in names + original:
            gaps = [
                (abs(year - own) if year and own else 0, number)
                for number, own in self.by_name.get(name, ())
                if _agree(names, self._names_of[number]) or _agree(original, self._names_of[number])
            ]
            # Sites disagree by a year on when a film came out.
            near = [number for gap, number in gaps if gap <= 1 and gap == min(gaps)[0]]
            if near and (year or len(near) == 1):
                return max(near, key=lambda number: self.ratings.item_counts[number])
        return UNKNOWN

    def titled(self, text: str) -> int:
        """The one item that a person means by a title, or by some of its words."""
        if (number := self.find(text, Catalogue([]))) != UNKNOWN:
            return number
        near = self._holding(text)
        if len(near) == 1:
            return near[0]
        if near:
            raise InputError(f'"{text}" names several items. Give one id: {self._listed(near)}.')
        names = difflib.get_close_matches(" ".join(_names(text)[0][:1]), self.by_name, n=1, cutoff=0.75)
        close = self._listed([number for name in names for number, _ in self.by_name[name]])
        advice = f"Did you mean {close}?" if close else "Give an id or a title from its files."
        raise InputError(f'The model has no item "{text}". {advice}')

    def _listed(self, numbers: list[int]) -> str:
        ids = (self.ratings.item_ids[number] for number in numbers[:5])
        return "; ".join(f"{item} for {self.catalogue.label(item)}" for item in ids)

    def _holding(self, text: str) -> list[int]:
        """Items whose title holds all the words of `text`, the most rated first."""
        words = set(" ".join(_names(text)[0][:1]).split())
        found = {
            number
            for name, entries in self.by_name.items()
            if words and words <= set(name.split())
            for number, _ in entries
        }
        numbers = np.array(sorted(found), int)
        return numbers[np.argsort(-self.ratings.item_counts[numbers], kind="stable")].tolist()


def _agree(names: list[str], others: list[str]) -> bool:
    """One must be a main title: what stands in brackets may be a series, as in "Emma (Penguin Classics)"."""
    return bool(names and others) and (names[0] in others or others[0] in names)


def _codes(item: str, catalogue: Catalogue) -> Iterator[str]:
    for text in (
        item if item.startswith("tt") else "",
        catalogue.get(item, "imdbid"),
        catalogue.get(item, "const"),
    ):
        if found := re.fullmatch(r"(?:tt)?0*(\d+)", text):
            yield f"imdb {found[1]}"
    for text in (item, catalogue.get(item, "isbn"), catalogue.get(item, "isbn13")):
        # The ten-digit and thirteen-digit forms share nine digits.
        if found := re.fullmatch(r"(?:978)?(\d{9})[\dX]", text.replace("-", "").upper()):
            yield f"isbn {found[1]}" if text != item or len(text) != 10 or _is_isbn(text) else text


def _is_isbn(text: str) -> bool:
    digits = [10 if digit in "xX" else int(digit) for digit in text]
    return sum(place * digit for place, digit in enumerate(digits, 1)) % 11 == 0


def _names(title: str) -> tuple[list[str], int | None]:
    """The plain forms of a title, and its year. "Seven (a.k.a. Se7en) (1995)" has two names."""
    dated = re.fullmatch(r"(.*?)\s*\((\d{4})\)", title)
    title, year = (dated[1], int(dated[2])) if dated else (title, None)
    plain = unicodedata.normalize("NFKD", title.casefold().replace("&", " and "))
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    parts = [plain] if plain.startswith("(") else re.split(r"\((?:a\.k\.a\.)?|\)", plain)
    parts = [re.sub(rf"^({_ARTICLES})[ ']|, ({_ARTICLES})'?(?=$|:)", "", part.strip()) for part in parts]
    names = [" ".join(re.findall(r"\w+", part.replace("'", "").replace("’", ""))) for part in parts]
    return list(dict.fromkeys(filter(None, names))), year
