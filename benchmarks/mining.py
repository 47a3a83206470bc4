"""Logs, topics, labels and exports, each through its command: `python -m benchmarks.mining [PART...]`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import manuals
from benchmarks.access_logs import write_log
from benchmarks.synthetic import TOPICS, corpus_of
from webmine.urls import path_of

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = (
    "import os, subprocess, sys; _, status, used = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0);"
    " open(sys.argv[1], 'w').write(f'{used.ru_utime + used.ru_stime} {used.ru_maxrss}');"
    " sys.exit(bool(status))"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float
    megabytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s, {self.cpu:6.1f} s of CPU, {self.megabytes:5.0f} MB"


def run(*command: Any) -> Run:
    with tempfile.NamedTemporaryFile("r") as meter:
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", _METER, meter.name, *map(str, command)], capture_output=True
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        cpu, kilobytes = map(float, meter.read().split())
    return Run(seconds, cpu, kilobytes / 1024, done.stdout)


def webmine(folder: Path, *arguments: Any) -> Run:
    return run(sys.executable, "-m", "webmine", *arguments, "--dir", folder)


def logs(scratch: Path) -> None:
    print("Logs. Targets: 200,000 lines a second; ten million lines in under 2,000 MB.")

    def report(name: str, lines: int, done: Run) -> None:
        rates = f"{lines / done.seconds:>8,.0f} lines a second, {lines / done.cpu:>8,.0f} a CPU second"
        print(f"  {name:<28}{lines:>11,} lines {done}, {rates}")

    def usage(log: Path) -> Run:
        return webmine(scratch / "usage", "usage", log, "--out", scratch / "ratings.csv")

    log, lines = scratch / "access.log", 2_000_000
    report("JSON, a quarter views", lines, usage(write_log(log, lines, views=0.25, as_json=True)))
    report("combined, a quarter views", lines, usage(write_log(log, lines, views=0.25)))
    if shutil.which("goaccess"):
        report(
            "  peer: GoAccess", lines, run("goaccess", log, "--log-format=COMBINED", "-o", scratch / "a.json")
        )
    subprocess.run(["gzip", "-1", log], check=True)
    report("  the same, gzipped", lines, usage(log.with_suffix(".log.gz")))
    report("combined, every line a view", 10_000_000, usage(write_log(log, 10_000_000, views=1)))
    log.unlink()


def purity(groups: list[list[str]]) -> float:
    return sum(Counter(group).most_common(1)[0][1] for group in groups) / sum(map(len, groups))


def chance_purity(groups: list[list[str]]) -> float:
    """With the same labels dealt at random into groups of the same sizes."""
    dice, labels, cuts = (
        np.random.default_rng(0),
        np.concatenate(groups),
        np.cumsum(list(map(len, groups)))[:-1],
    )
    return float(
        np.mean([purity(list(map(list, np.split(dice.permutation(labels), cuts)))) for _ in range(20)])
    )


def folder_of(url: str) -> str:
    return path_of(url).rpartition("/")[0].strip("/").partition("/")[0]


def manual(scratch: Path) -> None:
    crawl = scratch / "manual"
    with manuals.served() as sites:
        webmine(crawl, "crawl", sites["python"], "--pace", "owner")
    urls = [json.loads(line)["item"] for line in webmine(crawl, "export", "items").output.splitlines()]
    sizes = Counter(map(folder_of, urls))
    folders = {name for name, size in sizes.items() if name and size >= 5}
    labelled = [url for url in urls if folder_of(url) in folders]
    print(
        f"The Python manual: {len(labelled)} pages in {len(folders)} folders, by title and main text alone."
    )
    (scratch / "labels.csv").write_text("".join(f"{url},{folder_of(url)}\n" for url in labelled))
    for model in ("svm", "naive-bayes", "knn"):
        found = json.loads(
            webmine(crawl, "classify", scratch / "labels.csv", "--model", model, "--json").output
        )
        print(f"  {model:<12} accuracy {found['accuracy']:.3f}; majority class {found['majority']:.3f}")
    for options in ((), ("--topics", len(folders))):
        topics = json.loads(webmine(crawl, "cluster", "--json", *options).output)["topics"]
        groups = [[name for name in map(folder_of, it["urls"]) if name in folders] for it in topics]
        groups = list(filter(None, groups))
        print(
            f"  {len(topics):>2} topics    purity   {purity(groups):.3f}; chance {chance_purity(groups):.3f}"
        )


def _borrowed(scratch: Path, pages: int) -> Path:
    """A folder of our own with the shared corpus in it, since mining writes beside the corpus."""
    folder = scratch / f"borrowed-{pages}"
    if not folder.exists():
        folder.mkdir()
        (folder / "corpus.sqlite").symlink_to(corpus_of(pages) / "corpus.sqlite")
    return folder


def topics(scratch: Path) -> None:
    done = webmine(_borrowed(scratch, 100_000), "cluster", "--topics", TOPICS, "--json")
    groups = [list(map(folder_of, topic["urls"])) for topic in json.loads(done.output)["topics"]]
    print(f"Clustering 100,000 made-up pages on {TOPICS} planted topics. Target: 60 s.")
    print(f"  {done}; purity {purity(groups):.3f}, chance {chance_purity(groups):.3f}")


def exports(scratch: Path) -> None:
    print("Exports of 2,000 and of 100,000 made-up pages. Target: flat memory.")
    for export in (
        "pages jsonl",
        "pages csv",
        "pages parquet",
        "links jsonl",
        "links parquet",
        "graph graphml",
        "warc warc",
    ):
        subject, format = export.split()
        small, large = (
            webmine(_borrowed(scratch, pages), "export", subject, "--format", format, "--out", os.devnull)
            for pages in (2000, 100_000)
        )
        print(f"  {export:<14}{small}; {large}")


PARTS = {part.__name__: part for part in (logs, manual, topics, exports)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(temporary))
