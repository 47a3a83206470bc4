"""Three workers on 100 hosts. One is killed, one added and one frozen; then Redis loses its last second."""

import signal
import time
from itertools import pairwise

from benchmarks.crawling.farm import farm
from benchmarks.fleet.fleets import Fleet, StockFleet, fleet_of

HOSTS, PAGES, GAP, LEASE, LATENCY = 100, 40, 1.0, 5, 0.1
_CLOCK_GRAIN = 0.005


def beside_stock() -> None:
    print(f"{HOSTS} hosts of {PAGES} pages, {GAP:g} s apart; the target is no loss, overlap or short gap")
    print(
        f"{'':<14}{'lost':>6}{'requests':>10}{'overlaps':>10}{'short gaps':>12}{'least gap':>11}{'wall s':>8}"
    )
    for kind in (Fleet, StockFleet):
        settings = {"DOWNLOAD_DELAY": GAP, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "WEBMINE_LEASE": LEASE}
        with (
            farm(HOSTS, PAGES, LATENCY) as sites,
            fleet_of(kind, **settings, CONCURRENT_REQUESTS=100) as fleet,
        ):
            started = time.monotonic()
            _torment(fleet, sites.seeds)
            wall = time.monotonic() - started
            # Stock spiders make no item of a start URL, so neither side is asked for those.
            lost = HOSTS * (PAGES - 1) - len(fleet.kept() - set(sites.seeds))
        gaps = [came - ended for log in sites.log.values() for (_, ended), (came, _) in pairwise(sorted(log))]
        # Scrapy's delay runs from one request to the next, so it is allowed the time of the answer.
        least = GAP - _CLOCK_GRAIN - (LATENCY if kind is StockFleet else 0)
        overlaps, short = sum(gap < 0 for gap in gaps), sum(gap < least for gap in gaps)
        requests = sum(map(len, sites.log.values()))
        print(
            f"{kind.name:<14}{lost:>6}{requests:>10}{overlaps:>10}{short:>12}{min(gaps):>11.3f}{wall:>8.0f}"
        )


def _torment(fleet: Fleet, seeds: list[str]) -> None:
    def reach(share: float) -> None:
        fleet.wait_for(lambda: fleet.done() >= share * HOSTS * PAGES)

    killed = fleet.add(seeds)
    fleet.wait_for(lambda: fleet.queued() > HOSTS)  # a stock worker ends at once if the queue is empty
    frozen, _ = fleet.add(seeds), fleet.add(seeds)
    reach(0.2)
    killed.kill()
    reach(0.3)
    fleet.add(seeds)
    reach(0.4)
    frozen.send_signal(signal.SIGSTOP)
    time.sleep(LEASE + 3)
    frozen.send_signal(signal.SIGCONT)
    reach(0.7)
    fleet.redis.mark()
    time.sleep(1)
    fleet.redis.kill()
    time.sleep(2)
    fleet.redis.restart_from_mark()
    fleet.wait_for(lambda: False)
    if fleet.queued():  # its workers did not outlive Redis; an operator would start one more
        print(f"({fleet.name} ended with {fleet.queued()} URLs queued, and was started again)")
        fleet.add(seeds).wait()
