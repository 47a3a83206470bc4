"""Chooses a top n: signals pick candidates, and a softmax learned on held-out likes orders them."""

from dataclasses import dataclass

import numpy as np

from recommender.models.base import Model, best, hide
from recommender.models.content import Content
from recommender.models.signals import Signals
from recommender.ratings.data import UNKNOWN, Ratings

CANDIDATES = 200
# Each signal enters plain and as a logarithm; then come popularity, predicted rating and content.
# Small data keeps these weights, and more data moves them.
USUAL_WEIGHTS = (0.5, 0.5, 0.7, 0.5, 0.2, 0.1, 0.5, 0.3, 0.1, 0.7, 0.2)
USUAL_CONTENT_WEIGHT = (1.0,)
FIRMNESS = 5.0
# An item without ratings gets this many times the chance that its content alone earns it, or it
# would never be shown, and so never be rated.
NEWCOMER_BONUS = 2.0


@dataclass(frozen=True)
class Ranker:
    signals: Signals
    liking: Model
    content: Content | None

    def top(
        self, users: np.ndarray, n: int, closed: np.ndarray, weights: np.ndarray, content_weight: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best items, each with the chance that it is the next one the user likes."""
        ratings = self.signals.ratings
        unrated, matches = ratings.item_counts == 0, self._matches(users)
        items, features = self._candidates(users, max(n, CANDIDATES), closed | unrated, matches)
        chances = np.where(items == UNKNOWN, -np.inf, _softmax(features @ weights, items != UNKNOWN))
        if matches is not None and (unrated & ~closed).any():
            unseen = hide(np.zeros_like(matches), ratings, users, closed) == 0
            by_content = NEWCOMER_BONUS * _softmax(matches * content_weight, unseen)
            newcomers, theirs = best(np.where(unrated & unseen, by_content.clip(max=1), -np.inf), n)
            items, chances = np.hstack([items, newcomers]), np.hstack([chances, theirs])
        places, chances = best(chances, n)
        return np.where(places == UNKNOWN, UNKNOWN, np.take_along_axis(items, places, axis=1)), chances

    def weights(self, held_out: Ratings, blocks: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The weights of all features, and of content alone, that best foresee the held-out likes."""
        likes, random = held_out.matrix(held_out.liked), np.random.default_rng(0)
        unrated = self.signals.ratings.item_counts == 0
        lessons, content_lessons = [], []
        for users in blocks:
            wanted, matches = likes[users].toarray(), self._matches(users)
            items, features = self._candidates(users, CANDIDATES, unrated, matches)
            present = items != UNKNOWN
            lessons.append((features, np.take_along_axis(wanted, items, axis=1) * present, present))
            if matches is not None:  # the likes, among items drawn at random
                draws = wanted + random.random(wanted.shape, np.float32)
                items, _ = best(hide(draws, self.signals.ratings, users, np.zeros_like(unrated)), 1000)
                matched, present = np.take_along_axis(matches, items, axis=1), items != UNKNOWN
                content_lessons.append(
                    (matched[..., None], np.take_along_axis(wanted, items, axis=1) * present, present)
                )
        return _fit(lessons, USUAL_WEIGHTS), _fit(content_lessons, USUAL_CONTENT_WEIGHT)

    def _matches(self, users: np.ndarray) -> np.ndarray | None:
        """Content matches in standard deviations, with the few extreme ones drawn in."""
        if self.content is None:
            return None
        matches = self.content.matches(users)
        matches = (matches - matches.mean(axis=1, keepdims=True)) / (
            matches.std(axis=1, keepdims=True) + 1e-6
        )
        return 2 * np.arcsinh(matches / 2)

    def _candidates(
        self, users: np.ndarray, count: int, closed: np.ndarray, matches: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Users by candidates, and the same by features."""
        ratings = self.signals.ratings
        popularity = np.log1p(ratings.item_counts).astype(np.float32)
        signals, seen = self.signals.scores(users), ratings.seen[users].nonzero()
        rough = np.tile(0.02 * popularity, (len(users), 1))
        for signal in signals:
            signal[seen] = 0
            signal /= np.maximum(signal.max(axis=1, keepdims=True), 1e-3)
            rough += signal
        if matches is not None:
            rough += 0.1 * matches
        items, _ = best(hide(rough, ratings, users, closed), count)
        features = []
        for signal in signals:
            values = np.take_along_axis(signal, items, axis=1).clip(-1)
            features += [values, np.log(values.clip(0) + 0.1)]
        predicted = self.liking.rate_lists(users, items)
        features += [popularity[items], (predicted - ratings.mean) / ratings.spread * (not ratings.implicit)]
        features.append(
            np.zeros(items.shape) if matches is None else np.take_along_axis(matches, items, axis=1)
        )
        return items, np.stack(features, axis=-1, dtype=np.float32)


def _softmax(logits: np.ndarray, present: np.ndarray) -> np.ndarray:
    logits = np.where(present, logits, -1e9)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _fit(lessons: list[tuple[np.ndarray, np.ndarray, np.ndarray]], usual: tuple[float, ...]) -> np.ndarray:
    """Conditional logit by damped Newton steps, under a Gaussian prior around the usual weights."""
    weights = np.array(usual)
    if not lessons:
        return weights
    features, wanted, present = (np.concatenate(parts) for parts in zip(*lessons, strict=True))
    # The busiest users must not rule.
    wanted = wanted / np.sqrt(np.maximum(wanted.sum(axis=1, keepdims=True), 1))
    totals, flat = wanted.sum(axis=1, keepdims=True), features.reshape(-1, len(usual)).astype(np.float64)
    for _ in range(20):
        chances = _softmax((flat @ weights).reshape(wanted.shape), present)
        expected, means = (chances * totals).ravel(), np.einsum("uc,ucf->uf", chances, features)
        slope = (wanted.ravel() - expected) @ flat - FIRMNESS * (weights - usual)
        curvature = (flat.T * expected) @ flat - (means * totals).T @ means + FIRMNESS * np.eye(len(usual))
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights
