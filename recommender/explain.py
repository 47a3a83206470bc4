"""Why an item was recommended, in a few words."""

import numpy as np

from recommender.items.catalogue import Catalogue
from recommender.models.base import Model
from recommender.ratings.data import Ratings

MOST_CONSIDERED = 300  # of a user's items, the best liked


def reasons(
    model: Model, catalogue: Catalogue, user: int, items: np.ndarray, stated: dict[int, float] | None = None
) -> list[str]:
    """For each item, the liked one that most resembles it. `stated` are ratings as the user gave them."""
    ratings = model.ratings
    rows = np.arange(*ratings.starts[user : user + 2])
    # Only what they liked is a reason, or failing that what they disliked least.
    liked = ratings.liked[rows]
    rows = rows[liked] if liked.any() else rows[ratings.fondness[rows] >= ratings.fondness[rows].max()]
    if len(rows) > MOST_CONSIDERED:
        rows = rows[np.argsort(-ratings.fondness[rows], kind="stable")[:MOST_CONSIDERED]]
    pull = model.resemblance(items, ratings.items[rows]) * ratings.fondness[rows]
    causes = rows[pull.argmax(axis=1)]
    found = []
    for item, cause, value, strength in zip(
        items.tolist(),
        ratings.items[causes].tolist(),
        ratings.values[causes].tolist(),
        pull.max(axis=1).tolist(),
        strict=True,
    ):
        if strength <= 0:
            found.append(
                "people like you chose it" if getattr(model, "user_based", False) else acclaim(ratings, item)
            )
            continue
        label, value = catalogue.label(ratings.item_ids[cause]), stated.get(cause, value) if stated else value
        reason = (
            f"you viewed {label}" if ratings.implicit or value != value else f"you rated {label} {value:g}"
        )
        if model.name == "content" or not ratings.item_counts[item]:
            reason += f", and both have: {shared_terms(ratings, catalogue, item, cause)}"
        found.append(reason)
    return found


def kinship(model: Model, catalogue: Catalogue, item: int, other: int) -> str:
    """Why two items are alike."""
    if model.name != "content" and model.ratings.item_counts[[item, other]].min() > 2:
        return "the same people chose both"
    terms = shared_terms(model.ratings, catalogue, item, other)
    return f"both have: {terms}" if terms else "the same people chose both"


def acclaim(ratings: Ratings, item: int) -> str:
    count = int(ratings.item_counts[item])
    if not count:
        return "it is new"
    return f"{count:,} {'person' if count == 1 else 'people'} {'viewed' if ratings.implicit else 'rated'} it"


def shared_terms(ratings: Ratings, catalogue: Catalogue, item: int, other: int) -> str:
    """The rarest words and attributes that two items share."""
    if (features := ratings.features) is None:
        return ""
    mine, theirs = (slice(*features.indptr[row : row + 2]) for row in (item, other))
    terms, here, there = np.intersect1d(features.indices[mine], features.indices[theirs], return_indices=True)
    order = np.argsort(-features.data[mine][here] * features.data[theirs][there], kind="stable")
    return ", ".join(catalogue.terms[term].replace(": ", " ") for term in terms[order[:4]])
