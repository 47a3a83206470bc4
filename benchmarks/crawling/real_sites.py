"""The five manuals: speed beside the peers, and completeness beside wget."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.crawling.runs import Run, fetched_in, kept_in, scrapy_crawl, timed
from benchmarks.manuals import served
from webmine.urls import key_of


def beside_peers() -> None:
    with served() as manuals, TemporaryDirectory() as scratch:
        seeds, folder = list(manuals.values()), Path(scratch)
        runs = {
            "webmine, to a searchable index": timed(scrapy_crawl(folder / "whole", seeds)),
            "webmine, the crawl alone": timed(scrapy_crawl(folder / "alone", seeds, WEBMINE_INDEX=False)),
        }
        pages = dict(zip(runs, map(fetched_in, (folder / "whole", folder / "alone")), strict=True))
        for peer in ("floor", "plain", "crawlee", "stack"):
            (folder / "urls").write_text("\n".join(kept_in(folder / "whole") if peer == "floor" else seeds))
            runs[peer] = timed([sys.executable, "-m", "benchmarks.crawling.peers", peer, "urls"], folder)
            pages[peer] = int(runs[peer].output)
    print(f"{'Five manuals':<32}{'pages':>7}{'wall s':>8}{'CPU s':>8}{'pages/CPU s':>13}{'MB':>6}")
    for name, run in runs.items():
        rate = pages[name] / run.cpu
        print(f"{name:<32}{pages[name]:>7}{run.wall:>8.1f}{run.cpu:>8.1f}{rate:>13.0f}{run.megabytes:>6.0f}")
    whole, alone = list(runs)[:2]

    def ratio(ours: str, theirs: str, measure: str) -> float:
        return (pages[ours] / getattr(runs[ours], measure)) / (pages[theirs] / getattr(runs[theirs], measure))

    print(
        f"Whole job: {ratio(whole, 'stack', 'wall'):.1f}× the stock stack in wall time (target 8),", end=" "
    )
    print(f"{ratio(whole, 'stack', 'cpu'):.1f}× in CPU (target 6)")
    for peer, name, target in (
        ("plain", "plain Scrapy", 6),
        ("crawlee", "Crawlee", 1.5),
        ("floor", "Scrapy's floor", 0.6),
    ):
        print(f"Crawl alone: {ratio(alone, peer, 'cpu'):.2f}× {name} (target {target})")


def beside_wget() -> None:
    with served() as manuals:
        for name, seed in manuals.items():
            with TemporaryDirectory() as scratch:
                timed(scrapy_crawl(Path(scratch, "crawl"), [seed]))
                kept = set(map(key_of, kept_in(Path(scratch, "crawl"))))
                wget = ["wget", "-r", "-l", "inf", "-nv", "--no-proxy", seed]
                log = subprocess.run(wget, cwd=scratch, capture_output=True, text=True, check=False).stderr
            reached = set(map(key_of, re.findall(r"URL:(\S+(?:\.html|/)) ", log)))
            print(f"{name}: wget reached {len(reached)} pages; we lack {sorted(reached - kept) or 'none'}")


def start_up() -> None:
    def best(command: list[str]) -> Run:
        return min((timed(command) for _ in range(7)), key=lambda run: run.wall)

    for name in ("webmine", "recommender"):
        run = best([str(Path(sys.executable).with_name(name)), "--help"])
        print(f"{name} --help: {run.wall:.2f} s (target 0.2)")
