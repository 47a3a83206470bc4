"""What a call or a command costs, in wall time and in CPU time."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Cost(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} CPU s)"

    def against(self, peer: "Cost") -> str:
        return f"{peer.wall / self.wall:.1f}× ({peer.cpu / self.cpu:.1f}× in CPU)"


def timed(job: Callable[[], Any]) -> tuple[Cost, Any]:
    def clocks() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])

    before = clocks()
    result = job()
    return Cost(*(clocks() - before)), result


def command(*arguments: object) -> Cost:
    """With compiled modules kept between runs, as in an installed package."""
    compiled = Path(tempfile.gettempdir(), "webmine-bytecode")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(compiled)}
    line = [sys.executable, "-m", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, env=environment, stdout=subprocess.DEVNULL, check=True))[0]


def one_search(folder: Path, query: str) -> Cost:
    return sorted(command("webmine", "search", query, "--dir", folder) for _ in range(7))[3]


def latencies(search: Callable[[str], Any], queries: list[str]) -> str:
    walls, cpus = 1000 * np.array([timed(partial(search, query))[0] for query in queries]).T
    return "p50 {:.1f} ms, p95 {:.1f} ms ({:.1f} and {:.1f} in CPU)".format(
        *np.percentile(walls, [50, 95]), *np.percentile(cpus, [50, 95])
    )


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in [path, *path.glob("*")] if file.is_file()) / 1e6
