"""What a page costs a worker and its Redis, and what a second worker adds."""

import os
from dataclasses import dataclass

from benchmarks.crawling.farm import farm
from benchmarks.crawling.runs import timed
from benchmarks.fleet.fleets import Fleet, StockFleet, fleet_of
from benchmarks.manuals import served


@dataclass(frozen=True)
class Cost:
    pages: int
    cpu: float
    redis_cpu: float
    replies: int


def beside_stock() -> None:
    with served() as manuals:
        _compare("The PostgreSQL manual", [manuals["postgresql"]])
    with farm(100, 50) as sites:
        _compare("100 made-up hosts", sites.seeds)


def _compare(title: str, seeds: list[str]) -> None:
    print(f"{title:<24}{'pages':>7}{'pages/CPU s':>13}{'less start-up':>15}{'trips':>8}{'Redis ms':>10}")
    rates = []
    for kind in (Fleet, StockFleet):
        cost = _cost(kind, seeds)
        with farm(1, 1) as tiny:
            start_up = _cost(kind, tiny.seeds).cpu
        rates.append((cost.pages / cost.cpu, cost.pages / (cost.cpu - start_up)))
        trips, redis_ms = cost.replies / cost.pages, 1000 * cost.redis_cpu / cost.pages
        print(
            f"{kind.name:<24}{cost.pages:>7}{rates[-1][0]:>13.0f}{rates[-1][1]:>15.0f}{trips:>8.3f}{redis_ms:>10.3f}"
        )
    whole, net = (ours / stock for ours, stock in zip(*rates, strict=True))
    print(f"{whole:.1f}× stock, {net:.1f}× less start-up (target 3); round trips a page: target 0.2")


def _cost(kind: type[Fleet], seeds: list[str]) -> Cost:
    with fleet_of(kind) as fleet:
        before = fleet.redis.client.info()
        run = timed(fleet.command(seeds))
        after = fleet.redis.client.info()
        user, system, replies = (
            after[name] - before[name] for name in ("used_cpu_user", "used_cpu_sys", "total_writes_processed")
        )
        return Cost(fleet.done(), run.cpu, user + system, replies)


def two_against_one() -> None:
    for title, pages, latency, settings in (
        (
            "Bound by 8 connections a worker",
            16,
            0.4,
            {"CONCURRENT_REQUESTS": 8, "CONCURRENT_REQUESTS_PER_DOMAIN": 1},
        ),
        (f"Bound by {os.cpu_count()} cores, shared with Redis and the sites", 50, 0, {}),
    ):
        one, two = (_pages_a_second(workers, pages, latency, settings) for workers in (1, 2))
        print(
            f"{title}: {one:.0f} and {two:.0f} pages a second, {two / one:.2f}× (target 1.8, given the CPU)"
        )


def _pages_a_second(workers: int, pages: int, latency: float, settings: dict[str, int]) -> float:
    """From the first request to the last, by the servers' log."""
    with farm(100, pages, latency) as sites, fleet_of(Fleet, **settings) as fleet:
        for _ in range(workers):
            fleet.add([])
        fleet.wait_for(lambda: [it.partitions for it in fleet.store.workers()] == [64 // workers] * workers)
        fleet.redis.client.lpush("webmine:start_urls", *sites.seeds)
        fleet.wait_for(lambda: False)
        done = fleet.done()
    times = [at for log in sites.log.values() for request in log for at in request]
    return done / (max(times) - min(times))
