"""Between our arrays and Surprise's lists."""

from collections import defaultdict
from itertools import chain
from operator import itemgetter

import numpy as np
from surprise import Trainset

from recommender.ratings.data import Ratings


def from_trainset(trainset: Trainset) -> Ratings:
    rows = [trainset.ur[user] for user in trainset.all_users()]
    values = np.fromiter(map(itemgetter(1), chain.from_iterable(rows)), np.float32)
    return Ratings(
        user_ids=[str(trainset.to_raw_uid(user)) for user in trainset.all_users()],
        item_ids=[str(trainset.to_raw_iid(item)) for item in trainset.all_items()],
        users=np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows]),
        items=np.fromiter(map(itemgetter(0), chain.from_iterable(rows)), np.int32),
        values=values,
        times=None,
        scale=trainset.rating_scale,
        implicit=bool(values.min() == values.max()),
    )


def to_trainset(ratings: Ratings) -> Trainset:
    """A trainset whose raw ids are our numbers. Surprise expects every id to have a rating."""
    rated = ratings.rated
    by_user, by_item = defaultdict(list), defaultdict(list)
    users: dict[int, int] = {}
    items: dict[int, int] = {}
    for user, item, value in zip(
        rated.users.tolist(), rated.items.tolist(), rated.values.tolist(), strict=True
    ):
        u, i = users.setdefault(user, len(users)), items.setdefault(item, len(items))
        by_user[u].append((i, value))
        by_item[i].append((u, value))
    return Trainset(by_user, by_item, len(users), len(items), len(rated), ratings.scale, users, items)
