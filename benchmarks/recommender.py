"""The recommender's quality, speed and memory beside stock Surprise. Name parts to run only those."""

import sys
import tempfile
from pathlib import Path

from benchmarks.recommending import commands, fits, quality

MOVIELENS = Path(__file__).resolve().parents[2] / "shared/data/ml-latest-small/ratings.csv"


def main(chosen: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Commands come first, while this process is small: a child's peak memory starts from its parent's.
        parts = {
            "usual": lambda: commands.usual(folder, MOVIELENS),
            "large": lambda: commands.large(folder),
            "top-ten": lambda: commands.top_ten(folder),
            "movielens": lambda: quality.movielens(MOVIELENS),
            "shapes": lambda: quality.other_shapes(folder),
            "fits": lambda: fits.fits(folder),
        }
        if not parts.keys() >= set(chosen):
            raise SystemExit(f"The parts are: {', '.join(parts)}.")
        for part in chosen or parts:
            if part in ("usual", "movielens") and not MOVIELENS.exists():
                print(f"{part}: skipped; unzip MovieLens' ml-latest-small into {MOVIELENS.parents[1]}")
            else:
                parts[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
