"""All the search benchmarks: quality, speed at 2,000 pages, and scale at 100,000."""

import subprocess
import sys

if __name__ == "__main__":
    for part in ("quality", "speed", "scale"):
        subprocess.run([sys.executable, "-m", f"benchmarks.search_{part}"], check=True)
