"""Workers come and go, and Redis too. No page is lost, and no site is hurried."""

import json
import os
import re
import signal
import time

from tests.crawls import wait_until
from tests.fleet.conftest import GAP, SHORT_LEASE
from tests.sites import page, prose, tree


def test_hosts_change_hands_with_their_rules_as_workers_join_and_leave(fleet, chains):
    first = fleet.start(*chains.sites)
    chains.wait_for_progress()
    second = fleet.start()
    fleet.wait_for_shares(32, 32)
    chains.wait_for_progress()

    def is_shown():  # a partition has no owner while it changes hands
        status = json.loads(fleet.webmine("status", "--json").stdout)
        return (len(status["workers"]), status["partitions"]["owned"]) == (2, 64) and status["backlog_bytes"]

    wait_until(is_shown)
    first.send_signal(signal.SIGINT)
    assert first.wait(30) == 0
    chains.wait_for_progress()
    chains.end()
    fleet.wait_for_the_end(second)
    chains.check(fleet)
    assert fleet.store.workers() == []
    for site in chains.sites:
        assert [hit.path for hit in site.log].count("/robots.txt") == 1


def test_a_killed_and_a_frozen_workers_hosts_pass_on_and_the_frozen_one_rejoins(fleet, chains):
    killed, frozen, steady = (fleet.start(*chains.sites, **SHORT_LEASE) for _ in range(3))
    fleet.wait_for_shares(21, 21, 22)
    chains.wait_for_progress()
    killed.kill()
    frozen.send_signal(signal.SIGSTOP)
    fleet.wait_for_shares(64)
    chains.wait_for_progress()
    frozen.send_signal(signal.SIGCONT)
    fleet.wait_for_shares(32, 32)
    chains.wait_for_progress()
    chains.end()
    fleet.wait_for_the_end(frozen, steady)
    chains.check(fleet)
    # How it finds out depends on the line at which it froze.
    assert re.search("Paused. .*(lease ran out|has taken over|is away)", frozen.log.read_text())


def test_a_redis_that_is_away_pauses_the_fleet_and_what_it_lost_is_fetched_again(
    fleet, web, chains, redis_server
):
    workers = [fleet.start(*chains.sites, **SHORT_LEASE) for _ in range(2)]
    fleet.wait_for_shares(32, 32)
    chains.wait_for_progress()
    redis_server.mark()
    chains.wait_for_progress(4)
    redis_server.restart_from_mark()
    chains.wait_for_progress()
    wait_until(lambda: all(len(site.paths) > len(set(site.paths)) for site in chains.sites))

    logged = [len(worker.log.read_text()) for worker in workers]
    redis_server.kill()
    wait_until(
        lambda: all("is away" in it.log.read_text()[at:] for it, at in zip(workers, logged, strict=True))
    )
    web.catch_up()
    requests = chains.requests
    time.sleep(5 * GAP)  # in which a worker that had not paused would go on
    assert chains.requests == requests
    redis_server.start()
    chains.end()
    fleet.wait_for_the_end(*workers)
    chains.check(fleet)


def test_workers_without_seeds_wait_for_a_push_and_copies_fold_across_them(fleet, web, redis_server):
    sites = [web.host({"/": page("Own", "/copy", text=prose(n)), "/copy": page("Shared")}) for n in range(8)]
    workers = [fleet.start() for _ in range(2)]
    fleet.wait_for_shares(32, 32)
    messages = [json.dumps({"url": sites[0].url()}), "not a url", *(site.url() for site in sites[1:])]
    redis_server.client.lpush("webmine:start_urls", *messages)
    fleet.wait_for_the_end(*workers)
    assert all("webmine/result/fetched" in worker.log.read_text() for worker in workers)
    assert fleet.states == {"indexed": 9, "duplicate": 7}
    assert fleet.search("shared").total == 1


def test_a_backlog_pauses_the_workers_until_the_indexer_follows(fleet, web):
    site = web.host(tree(30))
    worker = fleet.start(site, WEBMINE_BACKLOG_MB=0.001)
    wait_until(lambda: any("webmine index --follow" in it.note for it in fleet.store.workers()))
    assert "Paused. The backlog" in worker.log.read_text()
    assert "index --follow" in fleet.webmine("status").stdout
    assert len(site.paths) < 30
    indexer = fleet.follow()
    assert worker.wait(120) == 0
    indexer.terminate()
    assert indexer.wait(60) == 0
    assert (fleet.states, fleet.store.backlog()) == ({"indexed": 30}, 0)


def test_the_indexer_drains_a_backlog_that_a_restart_brought_back(fleet, web, redis_server):
    fleet(web.host({"/": page("Only")}))
    redis_server.mark()
    fleet.follow()
    wait_until(lambda: fleet.store.backlog() == 0)
    redis_server.restart_from_mark()
    wait_until(lambda: fleet.store.backlog() == 0)
    assert fleet.states == {"indexed": 1}


def test_a_full_redis_ends_the_worker_with_an_error(fleet, chains, redis_server):
    worker = fleet.start(*chains.sites)
    chains.wait_for_progress()
    redis_server.client.config_set("maxmemory", 1)
    assert worker.wait(60) != 0
    assert "out of memory" in worker.log.read_text()


def test_a_fleet_refreshes_each_page_once_and_forgets_on_request(fleet, web, redis_server):
    sites = [web.host(tree(4, name=str(number))) for number in range(6)]
    fleet(*sites)
    sites[0].pages["/p/1"] = page("Changed", text="Aardvarks have moved in.")
    for site in sites:
        site.log.clear()
    redis_server.client.lpush("webmine:start_urls", sites[0].url())  # it is left for `web`
    fleet.wait_for_the_end(*fleet.start_together(sites, 2, spider="refresh", all="true"))
    assert all(sorted(site.paths) == sorted(site.pages) for site in sites)
    assert fleet.search("aardvarks").urls == [sites[0].url("/p/1")]
    fleet.webmine("forget", sites[0].url("/p/1"))
    assert (fleet.search("aardvarks").urls, fleet.why(sites[0].url("/p/1")).state) == ([], "excluded")


def test_a_worker_that_froze_with_a_request_on_its_way_out_does_not_send_it(fleet, web):
    site = web.host({"/": page("Front", "/frozen"), "/frozen": page("Frozen")})
    frozen = fleet.start(site, EXTENSIONS='{"tests.fleet.freezer.Freezer": 0}', **SHORT_LEASE)
    os.waitid(os.P_PID, frozen.pid, os.WSTOPPED)
    assert fleet.start().wait(120) == 0
    frozen.send_signal(signal.SIGCONT)
    assert frozen.wait(60) == 0
    assert site.paths.count("/frozen") == 1
    assert "Traceback" not in frozen.log.read_text()
