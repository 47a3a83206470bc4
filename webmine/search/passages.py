"""The passage of a page that a reader would want: running text, with the query's words close together.

A page's text has one block a line. Analysing ten whole pages would cost more than the search, so substring
search finds the passage.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from webmine.packing import decompress
from webmine.search import analysis
from webmine.search.recent import Recent

LENGTH = 220
_LEAD = 60  # characters before the rarest word
_SLACK = 30  # characters that a passage may lose, to end well
_PLACES_TRIED = 16
_ENOUGH_PLACES = 5  # if the best of them is in running text
_CACHED_CHARACTERS = 16_000_000  # about 50 MB; a long page matches many queries
_SHORTEST_PROSE = 25
_OPENING = 5000  # characters in which to look for the first paragraph
_SUMMARY = re.compile(r"[^\n]{1,40} [-–—] ")  # as in `ls - list directory contents`
_LOWERED = bytes(range(256)).lower().replace(b"-", b" ").replace(b".", b" ")
_STOPS = tuple(".!?:。！？।")
_BETWEEN_SENTENCES = re.compile(r"(?<!\.)(?<!\.\d)[.!?]\s(?![a-z])|[。！？]")  # not after `2.1.`

# What a place is worth, by the line that it stands in.
_PROSE = 1.0
_HEADING = 0.9  # or a defined term: a line with prose below it
_OTHER = 0.5  # contents, menus, tables and code
_TITLE = 0.1  # the result shows it already


@dataclass(frozen=True, slots=True)
class Needle:
    text: str  # how all of a word's forms start, or a phrase's longest word
    as_typed: str
    worth: float
    phrase: re.Pattern[str] | None = None


@dataclass(frozen=True, slots=True)
class Wanted:
    needles: Sequence[Needle]  # rarest first
    together: str  # the query's words as typed
    words: Mapping[str, bool]  # whether a word, as the page has it, is one of the query's


class PageText:
    def __init__(self, packed: bytes) -> None:
        self._text = decompress(packed).decode()
        # Folding only the ASCII is quick, and nearly always enough.
        self._lowered = self._text.encode("ascii", "replace").translate(_LOWERED).decode()

    def __len__(self) -> int:
        return len(self._text)

    def passage(self, wanted: Wanted, title: str, length: int) -> str:
        """One line around the rarest needle that the page has, or else from its first paragraph."""
        start = self._after_title(title)
        for rarest in wanted.needles:
            place = self._best_around(rarest, wanted, self._lowered, start)
            if place is None and not self._text.isascii():
                place = self._best_around(rarest, wanted, self._folded, start)
            if place is not None and place >= start:
                return self._cut(place, length)
        return self._cut(self._first_paragraph(start), length)

    @cached_property
    def _folded(self) -> str:
        return analysis.folded_in_place(self._text)

    def _after_title(self, title: str) -> int:
        """Where the text starts, past a first line that only repeats the title."""
        end = self._text.find("\n")
        line = self._text[: max(end, 0)]
        repeats = line in title or (title and line.startswith(title) and not self._is_prose(0, end))
        return end + 1 if repeats else 0

    def _best_around(self, rarest: Needle, wanted: Wanted, folded: str, start: int) -> int | None:
        best, best_worth, best_setting = None, 0.0, 0.0
        for tried, place in enumerate(islice(self._places(rarest, wanted.words, folded), _PLACES_TRIED), 1):
            window = folded[max(place - _LEAD, 0) : place + LENGTH - _LEAD]
            worth = 0.0
            for needle in wanted.needles:
                if needle.text in window:
                    worth += needle.worth * (1.2 if needle.as_typed in window else 1)
            is_complete = (wanted.together if len(wanted.needles) > 1 else rarest.as_typed) in window
            worth *= 1.5 if is_complete else 1
            if worth > best_worth:
                setting = self._setting(place, start) if place >= start else _TITLE
                if is_complete and setting >= _HEADING:
                    return place
                if worth * setting > best_worth:
                    best, best_worth, best_setting = place, worth * setting, setting
            if tried >= _ENOUGH_PLACES and best_setting >= _HEADING:
                break
        return best

    def _places(self, needle: Needle, is_sought: Mapping[str, bool], folded: str) -> Iterator[int]:
        if needle.phrase:
            yield from (found.start() for found in needle.phrase.finditer(folded))
            return
        text, place = self._text, -1
        while (place := folded.find(needle.text, place + 1)) >= 0:
            if place and folded[place - 1].isalpha() and text[place].islower():
                continue  # inside another word
            if is_sought[analysis.word_at(text, place)]:
                yield place
                place = min(place + _LEAD, self._line_end(place))

    def _setting(self, place: int, text_start: int) -> float:
        start, end = self._lowered.rfind("\n", 0, place) + 1, self._line_end(place)
        is_summary = start < text_start + _LEAD and _SUMMARY.match(self._text, start)
        if is_summary or self._is_prose(start, end):
            return _PROSE
        is_heading = end - start < LENGTH // 2 and self._is_prose(end + 1, self._line_end(end + 1))
        return _HEADING if is_heading else _OTHER

    def _line_end(self, place: int) -> int:
        end = self._lowered.find("\n", place)
        return end if end >= 0 else len(self._text)

    def _is_prose(self, start: int, end: int) -> bool:
        return end - start >= _SHORTEST_PROSE and _ends_a_sentence(self._text[end - 3 : end])

    def _first_paragraph(self, start: int) -> int:
        place = start
        while place < min(start + _OPENING, len(self._text)):
            if self._is_prose(place, end := self._line_end(place)):
                return place
            place = end + 1
        return start

    def _cut(self, place: int, length: int) -> str:
        start, opening = self._start_before(place)
        end, closing = self._end_before(start + length)
        *lines, last = self._text[start:end].strip().split("\n")
        joined = " ".join([*(line if _ends_a_sentence(line) else f"{line} ·" for line in lines), last])
        return opening + " ".join(joined.split()) + closing

    def _start_before(self, place: int) -> tuple[int, str]:
        """The start of the line or sentence if that is near, or else of a word, with a sign of the gap."""
        text, earliest = self._text, max(place - _LEAD, 0)
        if (start := text.rfind("\n", earliest, place) + 1) or not earliest:
            return start, ""
        if sentence := _BETWEEN_SENTENCES.search(text, earliest, place):
            return sentence.end(), ""
        return text.find(" ", earliest, place) + 1 or earliest, "… "

    def _end_before(self, limit: int) -> tuple[int, str]:
        text, earliest = self._text, limit - _SLACK
        if limit >= len(text):
            return limit, ""
        if sentence := _BETWEEN_SENTENCES.search(text, earliest, limit):
            return sentence.end(), ""
        return max(text.rfind(" ", earliest, limit), text.rfind("\n", earliest, limit), 0) or limit, " …"


def _ends_a_sentence(text: str) -> bool:
    return text.rstrip(")\"'”’").endswith(_STOPS)


_unpacked: Recent[bytes, PageText] = Recent(_CACHED_CHARACTERS, lambda page: len(page) + 1000)


def page_text(packed: bytes) -> PageText:
    """From the text as the corpus stores it."""
    return _unpacked.get(packed, PageText)
