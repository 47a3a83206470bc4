"""Ratings in memory: the vocabulary of every model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row for each pair of user and item, grouped by user. `users` and `items` index the id lists.

    A value of NaN means "seen but not rated". An id may have no rows: a new item, for one.
    """

    user_ids: list[str]
    item_ids: list[str]
    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    times: np.ndarray | None
    scale: tuple[float, float]
    implicit: bool = False
    features: csr_array | None = None  # TF-IDF of each item, in rows of length 1

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.user_ids), len(self.item_ids)

    def take(self, rows: np.ndarray) -> Ratings:
        """Some of the rows, under the same ids."""
        times = None if self.times is None else self.times[rows]
        return replace(
            self, users=self.users[rows], items=self.items[rows], values=self.values[rows], times=times
        )

    def pairs(self) -> np.ndarray:
        """One number for each row's user and item."""
        return self.users.astype(np.int64) * self.shape[1] + self.items

    def latest(self) -> Ratings:
        """Makes raw rows valid: groups them by user, and keeps the latest of each repeated pair."""
        pairs = self.pairs()
        order = np.argsort(pairs, kind="stable")
        if self.times is not None and (np.diff(pairs[order]) == 0).any():
            # A row without a time counts as newer than any that has one.
            order = np.lexsort((self.times, pairs))
        kept = np.sort(order[np.diff(pairs[order], append=-1) != 0])
        return self.take(kept[np.argsort(self.users[kept], kind="stable")])

    def merged(self, newer: Ratings) -> Ratings:
        """These ratings and newer ones. Known ids keep their numbers."""
        user_ids = list(dict.fromkeys([*self.user_ids, *newer.user_ids]))
        item_ids = list(dict.fromkeys([*self.item_ids, *newer.item_ids]))
        grown = replace(self, user_ids=user_ids, item_ids=item_ids)
        features = self.features
        if features is not None:
            features = features.copy()
            features.resize((len(item_ids), features.shape[1]))
        times = [np.full(len(part), np.nan) if part.times is None else part.times for part in (self, newer)]
        if len(newer) and self.times is not None:
            times[0] = np.nan_to_num(times[0])
        return replace(
            grown,
            users=np.concatenate([self.users, grown.find_users(newer.user_ids)[newer.users]]),
            items=np.concatenate([self.items, grown.find_items(newer.item_ids)[newer.items]]),
            values=np.concatenate([self.values, newer.values]),
            times=None if self.times is None else np.concatenate(times),
            features=features,
        ).latest()

    def differs_from(self, older: Ratings) -> np.ndarray:
        """Which rows are new or changed since `older`, from which these ratings were merged."""
        mine, theirs = (part.users.astype(np.int64) * self.shape[1] + part.items for part in (self, older))
        order = np.argsort(theirs)
        same = order[np.searchsorted(theirs[order], mine).clip(max=len(order) - 1)]
        unchanged = (older.values[same] == self.values) | (
            np.isnan(older.values[same]) & np.isnan(self.values)
        )
        return (theirs[same] != mine) | ~unchanged

    def find_users(self, ids: Iterable[str]) -> np.ndarray:
        return _find(self._user_numbers, ids)

    def find_items(self, ids: Iterable[str]) -> np.ndarray:
        return _find(self._item_numbers, ids)

    @cached_property
    def _user_numbers(self) -> dict[str, int]:
        return _numbered(self.user_ids)

    @cached_property
    def _item_numbers(self) -> dict[str, int]:
        return _numbered(self.item_ids)

    @property
    def rated(self) -> Ratings:
        """Without the rows that were only seen."""
        return self if self._rated is None else self._rated

    @cached_property
    def _rated(self) -> Ratings | None:
        """Never `self`: a cycle would keep large arrays until the garbage collector came by."""
        unrated = np.isnan(self.values)
        return self.take(~unrated) if unrated.any() else None

    @cached_property
    def mean(self) -> float:
        values = self.rated.values
        return float(values.mean(dtype=np.float64)) if len(values) else sum(self.scale) / 2

    @cached_property
    def spread(self) -> float:
        """The standard deviation, or 1 where ratings do not vary."""
        return float(self.rated.values.std(dtype=np.float64)) or 1.0 if len(self.rated) else 1.0

    @cached_property
    def liked(self) -> np.ndarray:
        """Which rows are in the top quarter of the scale: 4 or more stars of 5. Every visit counts."""
        low, high = self.scale
        return np.full(len(self), True) if self.implicit else self.values >= low + 0.75 * (high - low)

    @cached_property
    def fondness(self) -> np.ndarray:
        """A weight from near 0 to 1 for each row: how much it says about what the user wants more of."""
        low, high = self.scale
        if self.implicit or low == high:
            return np.ones(len(self), np.float32)
        return np.nan_to_num((self.values - low) / (high - low), nan=0.6) ** 3 + np.float32(0.01)

    @cached_property
    def user_counts(self) -> np.ndarray:
        return np.bincount(self.users, minlength=len(self.user_ids))

    @cached_property
    def item_counts(self) -> np.ndarray:
        return np.bincount(self.items, minlength=len(self.item_ids))

    @cached_property
    def starts(self) -> np.ndarray:
        """User u's rows are `starts[u]:starts[u + 1]`."""
        return np.concatenate([[0], np.cumsum(self.user_counts)]).astype(np.int32)

    def by_item(self, user: int) -> dict[int, float]:
        rows = slice(self.starts[user], self.starts[user + 1])
        return dict(zip(self.items[rows].tolist(), self.values[rows].tolist(), strict=True))

    def matrix(self, values: np.ndarray) -> csr_array:
        """Users by items, with one value for each row. A stored zero is a value; a blank is not."""
        parts = (values.astype(np.float32), self.items.copy(), self.starts.copy())
        return csr_array(parts, shape=self.shape)

    @cached_property
    def seen(self) -> csr_array:
        return self.matrix(np.ones(len(self), np.float32))

    @cached_property
    def fondness_matrix(self) -> csr_array:
        return self.matrix(self.fondness)


def _numbered(ids: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(ids)}


def _find(numbers: dict[str, int], ids: Iterable[str]) -> np.ndarray:
    return np.array([numbers.get(name, UNKNOWN) for name in ids], np.int32)
