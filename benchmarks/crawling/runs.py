"""Whole commands, timed from outside, with their child processes and their imports."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.store import open_store

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process
    output: str


def timed(command: list[str], cwd: Path | str = ROOT) -> Run:
    started = time.perf_counter()
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)[:200]}")
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def scrapy_crawl(folder: Path, seeds: list[str], **settings: object) -> list[str]:
    settings = {"WEBMINE_DIR": folder, "WEBMINE_PACE": "owner", "LOG_LEVEL": "ERROR", **settings}
    flags = [part for name, value in settings.items() for part in ("-s", f"{name}={value}")]
    return [sys.executable, "-m", "scrapy", "crawl", "web", "-a", f"seeds={','.join(seeds)}", *flags]


def fetched_in(folder: Path) -> int:
    with open_store(Folder(folder)) as store:
        return store.counts().get("fetched", 0)


def kept_in(folder: Path) -> set[str]:
    with Corpus(Folder(folder)) as corpus:
        return {
            url
            for (url,) in corpus.db.execute("SELECT url FROM pages WHERE state IN ('indexed', 'duplicate')")
        }
