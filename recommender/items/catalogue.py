"""A table of attributes by id: items' titles, genres and text, or users' ages and towns."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.ratings.data import Ratings

_LONGEST_PROSE = 300  # characters kept of these columns' cells, once the features have been made
_PROSE = ("text", "body", "content")


@dataclass(frozen=True, eq=False)
class Catalogue:
    """`columns` hold text, "" where blank; a bar separates several values. People are shown `title`."""

    ids: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)  # what each column of `Ratings.features` stands for

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    def get(self, name: str, column: str) -> str:
        return self.columns[column][self.rows[name]] if column in self.columns and name in self.rows else ""

    def label(self, name: str) -> str:
        return self.get(name, "title") or name

    def joined(self, other: Catalogue, terms: list[str] | None = None) -> Catalogue:
        """All ids and columns of both. Where both have a cell, the other's wins."""
        return other._filled_in(list(dict.fromkeys([*self.ids, *other.ids])), self, terms or self.terms)

    def keyed_like(self, item_ids: list[str]) -> Catalogue:
        """Ratings may name items by title and year, or by artist, in place of this table's ids."""
        if self.rows.keys().isdisjoint(item_ids):
            names = {name for name in item_ids if not name.isdigit()}
            for cells in (self.columns.get("title", []), self.columns.get("artist", [])):
                if not names.isdisjoint(cells):
                    return replace(self, ids=cells)
        return self

    def is_cut(self, name: str, column: str) -> bool:
        return column in _PROSE and len(self.get(name, column)) == _LONGEST_PROSE

    def completed_from(self, older: Catalogue) -> Catalogue:
        """These items, with the cells that only `older` has. Not those that it has only in part."""
        ids = [i for i in self.ids if not any(older.is_cut(i, c) and not self.get(i, c) for c in _PROSE)]
        return self._filled_in(ids, older, self.terms)

    def _filled_in(self, ids: list[str], spare: Catalogue, terms: list[str]) -> Catalogue:
        names = dict.fromkeys([*spare.columns, *self.columns])
        return Catalogue(ids, {c: [self.get(i, c) or spare.get(i, c) for i in ids] for c in names}, terms)

    @cached_property
    def described(self) -> tuple[csr_array, list[str]]:
        from recommender.items.features import tf_idf

        return tf_idf(self)

    def attach(self, ratings: Ratings) -> Ratings:
        """The ratings with features, and with a number for each item that has no rating yet."""
        item_ids = list(dict.fromkeys([*ratings.item_ids, *self.ids]))
        features = self.described[0].copy()
        features.resize((len(self.ids) + 1, features.shape[1]))  # a blank row, for items not listed here
        rows = np.array([self.rows.get(name, len(self.ids)) for name in item_ids])
        return replace(ratings, item_ids=item_ids, features=features[rows])

    def attach_beside(self, ratings: Ratings, terms: list[str]) -> tuple[Ratings, list[str]]:
        """As `attach`, for ratings with features over `terms`: items not listed here keep theirs."""
        from recommender.items.features import tf_idf

        assert ratings.features is not None
        item_ids = list(dict.fromkeys([*ratings.item_ids, *self.ids]))
        holders = dict(
            zip(terms, np.bincount(ratings.features.indices, minlength=len(terms)).tolist(), strict=True)
        )
        features, terms = tf_idf(self, holders, ratings.shape[1])
        old = ratings.features.copy()
        old.resize((ratings.shape[1], len(terms)))
        rows = [self.rows.get(name, len(self.ids) + number) for number, name in enumerate(item_ids)]
        return replace(
            ratings, item_ids=item_ids, features=vstack([features, old], format="csr")[rows]
        ), terms

    def shortened(self, terms: list[str]) -> Catalogue:
        """What a model keeps: enough to show and filter items, without whole pages of text."""
        columns = {
            name: [cell[:_LONGEST_PROSE] for cell in cells] if name in _PROSE else cells
            for name, cells in self.columns.items()
        }
        return Catalogue(self.ids, columns, terms)


def split_values(cell: str) -> list[str]:
    """The several values of a cell such as "Crime|Drama", without their letter case."""
    return [value for part in re.split(r"[|,;]", cell.casefold()) if (value := part.strip())]


def with_titles(ids: list[str], columns: dict[str, list[str]], title: str | None) -> Catalogue:
    """Names the column `title`, and makes sure that a year stands both in it and in a column of its own."""
    columns = dict(columns)
    if title is not None:
        titles = columns.pop(title)
        inside = [found[1] if (found := re.search(r"\((\d{4})\)$", text)) else "" for text in titles]
        years = [own or other for own, other in zip(columns.get("year", inside), inside, strict=True)]
        if any(years):
            columns["year"] = years
        triples = zip(titles, years, inside, strict=True)
        columns = {
            "title": [
                f"{text} ({year})" if text and year and not has else text for text, year, has in triples
            ]
        } | columns
    return Catalogue(ids, columns)
