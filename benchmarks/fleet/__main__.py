"""python -m benchmarks.fleet [chaos] [speed] [scaling] [capacity]"""

import sys

from benchmarks.fleet import capacity, chaos, speed

PARTS = {
    "chaos": chaos.beside_stock,
    "speed": speed.beside_stock,
    "scaling": speed.two_against_one,
    "capacity": capacity.bytes_per_url,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
