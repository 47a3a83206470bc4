"""A trained model with its items' titles: what a model file holds, and what answers questions."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from recommender import explain, model_file, newcomers
from recommender.items.catalogue import Catalogue
from recommender.items.matching import Matcher
from recommender.items.where import satisfying
from recommender.models.base import Model, best
from recommender.progress import log, steps
from recommender.ratings.data import UNKNOWN, Ratings

if TYPE_CHECKING:
    from recommender.ratings.reading import Reading

USERS_AT_ONCE = 2_000


class Pick(msgspec.Struct, frozen=True, omit_defaults=True):
    """`score` orders the picks of one list; `prediction` is the rating that the user would give."""

    item: str
    score: float
    because: str
    title: str | None = None
    prediction: float | None = None


class Picks(NamedTuple):
    """`note` says why a list is not personal, or is short."""

    user: str
    items: list[Pick]
    note: str | None = None


@dataclass
class Recommender:
    model: Model
    catalogue: Catalogue = field(default_factory=lambda: Catalogue([]))
    profiles: Catalogue | None = None

    @classmethod
    def load(cls, path: str | Path) -> Recommender:
        return cls(**model_file.read(path))

    def save(self, path: str | Path) -> None:
        model_file.write(path, {"model": self.model, "catalogue": self.catalogue, "profiles": self.profiles})

    def predict(self, users: Sequence[str], items: Sequence[str]) -> np.ndarray:
        """The rating that each user would give the item beside them."""
        ratings = self.model.ratings
        numbers = ratings.find_users(map(str, users)), ratings.find_items(map(str, items))
        if any(strangers := [int(np.sum(side == UNKNOWN)) for side in numbers]):
            log.info(
                "Of %d pairs, %d have an unknown user and %d an unknown item; those rest on averages.",
                len(users),
                *strangers,
            )
        return self.model.rate(*numbers)

    def recommend(self, user: str, n: int = 10, where: Iterable[str] = ()) -> Picks:
        return next(self.recommend_many([str(user)], n, where))

    def recommend_many(
        self, users: Sequence[str] | None = None, n: int = 10, where: Iterable[str] = ()
    ) -> Iterator[Picks]:
        """A list for each of `users`, or for everyone."""
        users = self.model.ratings.user_ids if users is None else users
        return self._lists(users, n, self._allowed(where), None)

    def recommend_for(self, reading: Reading, n: int = 10, where: Iterable[str] = ()) -> Iterator[Picks]:
        """A list for each person in a ratings file, without retraining. This model is left as it was."""
        allowed = self._allowed(where)
        mapped, stated = newcomers.translate(reading, self.matcher)
        host = Recommender(copy.deepcopy(self.model), self.catalogue)
        host.absorb(mapped)
        return host._lists(mapped.user_ids, n, allowed, stated)

    def similar(self, item: str, n: int = 10, where: Iterable[str] = ()) -> tuple[str, list[Pick]]:
        """The id of the item with this id or title, and the items most like it."""
        ratings = self.model.ratings
        if (number := int(ratings.find_items([str(item)])[0])) == UNKNOWN:
            number = self.matcher.titled(str(item))
        likeness = self.model.resemblance(np.array([number]), np.arange(ratings.shape[1]))
        allowed = self._allowed(where) & (likeness[0] > 0)
        allowed[number] = False
        (others,), (scores,) = best(np.where(allowed, likeness, -np.inf), n)
        picks = [
            self._pick(other, score, explain.kinship(self.model, self.catalogue, number, other))
            for other, score in zip(others.tolist(), scores.tolist(), strict=True)
            if other != UNKNOWN
        ]
        return ratings.item_ids[number], picks

    def absorb(self, newer: Ratings, known: Ratings | None = None) -> int:
        """Takes in ratings without retraining, and returns how many were new or changed.

        `known` stands in for the model's ratings where their items or features have changed.
        """
        before = self.model.ratings if known is None else known
        after = before.merged(newer)
        fresh = after.take(after.differs_from(before))
        self.model.update(after, fresh)
        vars(self).pop("matcher", None)
        return len(fresh)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.model.ratings, self.catalogue)

    def _allowed(self, where: Iterable[str]) -> np.ndarray:
        constraints = [where] if isinstance(where, str) else where
        return satisfying(constraints, self.catalogue, self.model.ratings.item_ids)

    def _lists(
        self, users: Sequence[str], n: int, allowed: np.ndarray, stated: Ratings | None
    ) -> Iterator[Picks]:
        ratings = self.model.ratings
        exhausted = f"No unseen item is left{'' if allowed.all() else ' that meets --where'}."
        size = max(USERS_AT_ONCE * 10 // max(n, 10), 1)
        for start in steps(range(0, len(users), size), "Recommending"):
            names = users[start : start + size]
            numbers = ratings.find_users(names)
            items, scores = self.model.top(numbers, n, allowed)
            predictions = self.model.rate_lists(numbers, items)
            for place, (name, user) in enumerate(zip(names, numbers.tolist(), strict=True)):
                found = items[place] != UNKNOWN
                if user == UNKNOWN or not ratings.user_counts[user]:
                    yield self._stranger(name, items[place, found], scores[place, found], allowed)
                    continue
                own = None if stated is None else stated.by_item(start + place)
                reasons = explain.reasons(self.model, self.catalogue, user, items[place, found], own)
                parts = items[place].tolist(), scores[place].tolist(), reasons, predictions[place].tolist()
                picks = [self._pick(*pick) for pick in zip(*parts, strict=False)]
                yield Picks(name.removeprefix(newcomers.GUEST), picks, None if picks else exhausted)

    def _stranger(self, name: str, items: np.ndarray, scores: np.ndarray, allowed: np.ndarray) -> Picks:
        ratings, among = self.model.ratings, ""
        if self.profiles and name in self.profiles.rows and len(items):
            liked = newcomers.profile_scores(name, self.profiles, ratings)
            if liked is not None:
                (items,), (scores,) = best(np.where(allowed & (liked > 0), liked, -np.inf)[None], len(items))
                among = " among people with a similar profile"
        picks = [
            self._pick(item, score, f"it is popular{among or ': ' + explain.acclaim(ratings, item)}")
            for item, score in zip(items.tolist(), scores.tolist(), strict=True)
        ]
        name = name.removeprefix(newcomers.GUEST)
        note = f'User "{name}" is unknown to this model, so these items are the most popular{among}.'
        return Picks(name, picks, note)

    def _pick(self, item: int, score: float, because: str, prediction: float | None = None) -> Pick:
        ratings = self.model.ratings
        name, title = ratings.item_ids[item], self.catalogue.get(ratings.item_ids[item], "title")
        rating = None if prediction is None or ratings.implicit else round(prediction, 3)
        return Pick(name, round(score, 6), f"because {because}", title or None, rating)
