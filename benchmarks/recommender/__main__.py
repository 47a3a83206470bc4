"""python -m benchmarks.recommender [usual] [large] [top-ten] [api] [movielens] [shapes] [fits]"""

import sys
import tempfile
from pathlib import Path

from benchmarks.recommender import calls, commands, fits, quality
from benchmarks.recommender.data import MOVIELENS

# Commands come first, while this process is small: a child's peak memory starts from its parent's.
PARTS = {
    "usual": commands.usual,
    "large": commands.large,
    "top-ten": commands.top_ten,
    "api": calls.calls,
    "movielens": quality.movielens,
    "shapes": quality.other_shapes,
    "fits": fits.fits,
}

if not PARTS.keys() >= set(sys.argv[1:]):
    sys.exit(f"The parts are: {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    if name in ("usual", "api", "movielens") and not MOVIELENS.exists():
        print(f"{name}: skipped; unzip MovieLens' ml-latest-small into {MOVIELENS.parent}")
        continue
    with tempfile.TemporaryDirectory() as folder:
        PARTS[name](Path(folder))
