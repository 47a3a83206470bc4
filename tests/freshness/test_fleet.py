"""Several workers refresh one crawl in Redis."""

import time

from tests.crawls import wait_until
from tests.fleet.conftest import fleet  # noqa: F401
from tests.freshness.pages import about
from tests.redis_server import redis_server  # noqa: F401
from tests.sites import tree


def crawled_sites(web, workers, pages):
    sites = [web.host(tree(pages, f"site {number}")) for number in range(6)]
    workers(*sites, DOWNLOAD_DELAY=0)
    for site in sites:
        site.log.clear()
    return sites


def test_workers_that_start_together_visit_every_page_once_and_a_later_sweep_starts_afresh(web, fleet):  # noqa: F811
    sites = crawled_sites(web, fleet, 20)
    sites[0].pages["/p/19"] = about("narwhal")
    fleet.wait_for_the_end(*fleet.start_together(sites, 3, spider="refresh", all="true"))
    assert all(sorted(site.paths) == sorted(site.pages) for site in sites)
    assert fleet.search("narwhal").urls == [sites[0].url("/p/19")]
    fleet.refresh(DOWNLOAD_DELAY=0)
    assert [len(site.paths) for site in sites] == [40] * 6


def test_workers_share_one_budget(web, fleet):  # noqa: F811
    sites = crawled_sites(web, fleet, 10)
    time.sleep(1)  # the longest wait, so every page is due
    options = {"spider": "refresh", "WEBMINE_BUDGET": 30, "WEBMINE_REVISIT_MAX": 1}
    fleet.wait_for_the_end(fleet.start(**options), fleet.start(**options))
    visits = [(site, hit.path) for site in sites for hit in site.log]
    assert len(set(visits)) == len(visits) == 30


def test_a_sweep_reaches_the_hosts_of_a_watching_worker(web, fleet):  # noqa: F811
    sites = crawled_sites(web, fleet, 4)
    watch = fleet.start(spider="refresh", watch="true")
    wait_until(fleet.store.workers)
    fleet.wait_for_the_end(fleet.start(spider="refresh", all="true"))
    assert all(sorted(site.paths) == sorted(site.pages) for site in sites)
    assert watch.poll() is None
