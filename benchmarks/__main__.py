"""Every benchmark in turn, or those named: python -m benchmarks [NAME...]"""

import subprocess
import sys

NAMES = ("crawling", "content", "search", "freshness", "focus", "fleet", "web", "mining", "recommender")

failed = []
for name in sys.argv[1:] or NAMES:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"Did not finish: {', '.join(failed)}" if failed else 0)
