"""python -m benchmarks.search [quality] [speed] [scale]"""

import sys
import tempfile
from pathlib import Path

from benchmarks.search import quality, scale, speed

PARTS = {"quality": quality.main, "speed": speed.main, "scale": scale.main}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch))
