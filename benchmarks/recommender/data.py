"""What the benchmarks run on."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

DEMO = Path(__file__).resolve().parents[2] / "demo"
MOVIELENS = DEMO.parents[1] / "shared/data/ml-latest-small"
GENRES = 24


def write_export(path: Path, films: Path) -> Path:
    """An IMDb export of the first 20 films, which a model must match by title."""
    titles = pl.read_csv(films)["title"].head(20)
    ids = [f"tt9{number:07}" for number in range(len(titles))]
    pl.DataFrame({"Const": ids, "Your Rating": 6 + np.arange(len(ids)) % 5, "Title": titles}).write_csv(path)
    return path


def write_ratings(path: Path, count: int, users: int, items: int, implicit: bool = False) -> Path:
    """Made-up ratings: a long tail of items, users of uneven appetite, and tastes that steer both."""
    random = np.random.default_rng(0)
    appetite = random.lognormal(0, 1, users)
    user = random.choice(users, 2 * count, p=appetite / appetite.sum())
    fame = 1 / (np.arange(items // GENRES) + 3) ** 0.9
    favourites = random.integers(GENRES, size=(users, 3))
    genre = favourites[user, random.integers(3, size=len(user))]
    genre = np.where(random.random(len(user)) < 0.5, genre, random.integers(GENRES, size=len(user)))
    item = random.choice(len(fame), len(user), p=fame / fame.sum()) * GENRES + genre
    rows = pl.DataFrame({"user": user, "item": item}).unique(maintain_order=True).head(count)
    user, item = rows["user"].to_numpy(), rows["item"].to_numpy()
    taste, trait = (random.normal(0, 0.45, (size, 7)).astype(np.float32) for size in (users, items))
    stars = 3.5 + taste[user, 0] + trait[item, 0] + np.vecdot(taste[user, 1:], trait[item, 1:])
    stars = (stars + random.normal(0, 0.7, len(user))).round().clip(1, 5).astype(int)
    times = random.integers(1_500_000_000, 1_700_000_000, len(user))
    rows.with_columns(rating=1 if implicit else stars, timestamp=times).write_csv(path)
    return path


if __name__ == "__main__":
    write_ratings(Path(sys.argv[1]), *map(int, sys.argv[2:]))
