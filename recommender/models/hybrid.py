"""The default: a blend of models predicts ratings, and a ranker chooses the top n."""

import numpy as np

from recommender.items.catalogue import Catalogue
from recommender.models.base import Model
from recommender.models.baseline import Baseline
from recommender.models.bayesian import Bayesian
from recommender.models.content import Content
from recommender.models.knn import KNNBaseline, entries
from recommender.models.ranker import USUAL_CONTENT_WEIGHT, USUAL_WEIGHTS, Ranker
from recommender.models.signals import Signals
from recommender.progress import log
from recommender.ratings.data import Ratings

USUAL_SHARES = {"baseline": 0.0, "bayesian": 0.9, "knn-baseline": 0.1, "content": 0.0}
FIRMNESS = 100  # the usual shares weigh as much as this many held-out ratings that disagree by one deviation
HELD_OUT = 0.15
LEAST_REHEARSED, MOST_REHEARSED, MOST_RANKED = 500, 1_000_000, 2_000
MOST_FOR_NEIGHBOURS = 3_000_000
LEAST_NARRATED = 30_000


class Hybrid(Model):
    """Trains twice: without some ratings, to learn how far to trust each member; then on them all.

    `n_epochs` of 0 means 100 sweeps, falling to 40 as the data grows. The other parameters are those of
    `bayesian` and `knn-baseline`.
    """

    name = "hybrid"

    def __init__(
        self,
        n_factors: int = 31,
        n_epochs: int = 0,
        k: int = 40,
        min_support: int = 2,
        similarity: str = "pearson_baseline",
        random_state: int = 0,
        items: Catalogue | None = None,
    ) -> None:
        self.n_factors, self.n_epochs, self.random_state = n_factors, n_epochs, random_state
        self.k, self.min_support, self.similarity = k, min_support, similarity
        self._catalogue = items
        KNNBaseline(similarity=similarity)  # a mistyped name fails now, not after reading the data

    def _learn(self) -> None:
        sweeps = self.n_epochs or int(np.clip(100 * (1e6 / len(self.ratings)) ** 0.4, 40, 100))
        self.shares = np.array([USUAL_SHARES[member.name] for member in self._cast(sweeps)])
        self.shares = self.shares / self.shares.sum() if self.shares.any() else np.eye(len(self.shares))[0]
        self.weights, self.content_weight = np.array(USUAL_WEIGHTS), np.array(USUAL_CONTENT_WEIGHT)
        say = log.info if len(self.ratings) >= LEAST_NARRATED else log.debug
        if len(self.ratings) >= LEAST_REHEARSED:
            say("Pass 1 of 2: learning how to blend the models, on held-out ratings.")
            self._rehearse(-(-sweeps // 3))
            say("Pass 2 of 2: training on all the ratings.")
        self.members = [member.learn(self.ratings) for member in self._cast(sweeps)]
        self.signals = Signals(self.ratings)

    def _cast(self, sweeps: int) -> list[Model]:
        """The members that this data can use and afford."""
        ratings = self.ratings
        members: list[Model] = [Baseline()]
        if not ratings.implicit and len(ratings.rated):
            members.append(Bayesian(self.n_factors, sweeps, self.random_state))
            if len(ratings) <= MOST_FOR_NEIGHBOURS:
                kept = int(np.clip(10 * len(ratings) // ratings.shape[1], 40, 300))
                members.append(KNNBaseline(self.k, 1, self.similarity, self.min_support, n_neighbours=kept))
        if ratings.features is not None and ratings.features.nnz:
            members.append(Content())
        return members

    def _rehearse(self, sweeps: int) -> None:
        ratings, random = self.ratings, np.random.default_rng(self.random_state)
        sampled = (random.random(ratings.shape[0]) * len(ratings) < MOST_REHEARSED)[ratings.users]
        hidden = random.random(len(ratings)) < HELD_OUT
        known, held_out = ratings.take(sampled & ~hidden), ratings.take(sampled & hidden)
        if not len(known) or not len(held_out):
            return
        members = [member.learn(known) for member in self._cast(sweeps)]
        rated = held_out.rated
        errors = np.column_stack([member.rate(rated.users, rated.items) - rated.values for member in members])
        self.shares = _blend(errors / ratings.spread, self.shares)
        likers = np.unique(held_out.users[held_out.liked])
        likers = random.permutation(likers[known.user_counts[likers] > 0])[:MOST_RANKED]
        self.weights, self.content_weight = _ranker(Signals(known), members).weights(
            held_out, self.blocks(likers)
        )

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        shared = zip(self.shares, self.members, strict=True)
        return np.sum([share * member.rate(users, items) for share, member in shared if share], axis=0)

    def _top(self, users: np.ndarray, n: int, closed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _ranker(self.signals, self.members).top(users, n, closed, self.weights, self.content_weight)

    def recommendable(self) -> np.ndarray:
        return self.members[-1].recommendable()

    def resemblance(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        """A shared audience that judges them alike; content speaks where the audience is thin."""
        alike = entries(self.signals.neighbours, items, others)
        counts = self.ratings.item_counts[items, None]
        judged_alike = _ranker(self.signals, self.members).liking.resemblance(items, others)
        alike *= counts / (counts + 3) * (1 + judged_alike)
        if isinstance(self.members[-1], Content):
            alike += self.members[-1].resemblance(items, others) * (0.2 + 0.8 / (1 + counts))
        return alike

    def _update(self, fresh: Ratings) -> None:
        for member in self.members:
            member.update(self.ratings, fresh)
        self.signals = self.signals.updated(self.ratings, fresh)


def _ranker(signals: Signals, members: list[Model]) -> Ranker:
    liking = next((member for member in members if isinstance(member, Bayesian)), members[0])
    return Ranker(signals, liking, members[-1] if isinstance(members[-1], Content) else None)


def _blend(errors: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The shares, none negative and summing to 1, with the least squared error near the usual ones."""
    from scipy.optimize import nnls

    firmness, insistence = np.sqrt(FIRMNESS), 1e3 * np.sqrt(len(errors) + 1)
    design = np.vstack([errors, firmness * np.eye(len(usual)), np.full(len(usual), insistence)])
    shares = nnls(design, np.concatenate([np.zeros(len(errors)), firmness * usual, [insistence]]))[0]
    return shares / shares.sum()
