"""Evidence that a user will want an item, from who saw what, who liked what, and in which order."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from recommender.models.ease import Ease
from recommender.models.similarity import Similarity, grown
from recommender.ratings.data import UNKNOWN, Ratings

NEIGHBOURS, TABLE_ENTRIES = 50, 1_000_000
WINDOW, SEQUENCE_PAIRS = 20, 20_000_000
JACCARD = Similarity("jaccard", shrinkage=0.0)


class Signals:
    """`seen` and `liked` are EASE on those two matrices. `neighbours` is item-item Jaccard, which reaches
    the rare items that EASE leaves out. `sequence` links items that people rated close together in time.
    """

    def __init__(self, ratings: Ratings) -> None:
        self.ratings, self.learned_from = ratings, len(ratings)
        # A user who has seen everything says little about any one pair.
        self.seen = Ease(ratings.matrix(ratings.user_counts[ratings.users] ** -0.25))
        self.liked = None if ratings.liked.all() else Ease(ratings.matrix(ratings.liked))
        self.neighbours = JACCARD.nearest(ratings.seen.T.tocsr(), self._keep)
        self.sequence = _sequence(ratings)

    @property
    def _keep(self) -> int:
        return int(np.clip(TABLE_ENTRIES // self.ratings.shape[1], 20, NEIGHBOURS))

    def updated(self, ratings: Ratings, fresh: Ratings) -> "Signals":
        """Users' scores follow their ratings at once. The tables are solved again after 5% of growth."""
        if len(ratings) > 1.05 * self.learned_from and np.count_nonzero(fresh.user_counts) > 1:
            return Signals(ratings)
        rare = np.flatnonzero(fresh.item_counts * 2 > ratings.item_counts)
        self.ratings = ratings
        self.neighbours = JACCARD.renew(self.neighbours, ratings.seen.T.tocsr(), self._keep, rare)
        self.sequence = grown(self.sequence, self.neighbours.shape)
        vars(self).pop("_inputs", None)
        return self

    @cached_property
    def _inputs(self) -> tuple[csr_array, csr_array, csr_array]:
        ratings = self.ratings
        return ratings.matrix(ratings.liked), ratings.fondness_matrix, self.neighbours.T.tocsr()

    def scores(self, users: np.ndarray) -> list[np.ndarray]:
        """Seen, liked, neighbours and sequence, each as users by items."""
        likes, fondness, pointing_at = self._inputs
        seen = self.ratings.seen[users]
        by_seen = self.seen.scores(seen)
        by_liked = by_seen.copy() if self.liked is None else self.liked.scores(likes[users])
        return [
            by_seen,
            by_liked,
            (fondness[users] @ pointing_at).toarray(),
            (seen @ self.sequence).toarray(),
        ]


def _sequence(ratings: Ratings) -> csr_array:
    """Σ 1 / √distance over the places where two items stand near each other in a user's history."""
    count = ratings.shape[1]
    if ratings.times is None:
        return csr_array((count, count), dtype=np.float32)
    # Rows of one moment are in no order, and the file's order of them would only teach the order of ids.
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(ratings.times)))
    order = shuffled[np.lexsort((ratings.times[shuffled], ratings.users[shuffled]))]
    users, items = ratings.users[order], ratings.items[order]
    reach = min(WINDOW, SEQUENCE_PAIRS // len(ratings) + 1)
    damping = (ratings.item_counts + 5).astype(np.float32) ** -0.5
    # Both have a row for each place in the histories: its own item, and the items that follow it.
    own = _rows(damping[items, None], items[:, None], count)
    next_users, next_items = (
        sliding_window_view(np.pad(part, (0, reach), constant_values=pad), reach)[1:]
        for part, pad in ((users, UNKNOWN), (items, 0))
    )
    nearness = np.arange(1, reach + 1, dtype=np.float32) ** -0.5
    following = _rows((next_users == users[:, None]) * nearness * damping[next_items], next_items, count)
    table = own.T.tocsr() @ following
    del own, following
    table = table + table.T
    most = max(TABLE_ENTRIES, len(ratings) // 2)
    if table.nnz > most:
        table.data[table.data < np.partition(table.data, -most)[-most]] = 0
        table.eliminate_zeros()
    return table


def _rows(values: np.ndarray, columns: np.ndarray, width: int) -> csr_array:
    """A sparse matrix with equally many entries in each row."""
    starts = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    return csr_array((values.ravel(), columns.ravel(), starts), (len(values), width))
