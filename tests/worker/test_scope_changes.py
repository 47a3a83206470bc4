"""A scope that changes during a crawl, or between two, on a large store and in a fleet."""

import pytest

from tests.redis_server import redis_server  # noqa: F401
from tests.sites import page
from tests.store.conftest import connect, opener, reopen, store  # noqa: F401
from tests.worker.simulation import Simulation, answer_with
from webmine.frontier.entries import Entry
from webmine.frontier.scope import Rule, Scope
from webmine.store.interface import Batch
from webmine.store.sqlite import SqliteStore
from webmine.urls import host_of
from webmine.worker.config import Config
from webmine.worker.seeding import sow, sow_pushed
from webmine.worker.shared_scope import SharedScope, add_to_scope, change_scope
from webmine.worker.visit import Lead
from webmine.worker.worker import Worker

# ruff: noqa: F811


def test_a_review_of_many_urls_goes_in_steps_that_each_worker_takes_for_its_own_hosts(connect, monkeypatch):
    stores, now = [connect(), connect()], [1.0]
    urls = [f"http://h{number % 20}.test/{number}" for number in range(5000)]
    stores[0].commit(Batch(offers=[Entry(url, url, host_of(url), "fetched") for url in urls]))
    workers = [Worker(it, Config(), lambda: now[0]) for it in stores]
    scan = type(stores[0]).scan

    def slow_scan(store):
        for entries in scan(store):
            now[0] += 6  # in all, longer than a lease can be used
            yield entries

    monkeypatch.setattr(type(stores[0]), "scan", slow_scan)
    sow(stores[0], urls[:20], Rule(deny="."), 0)
    while not workers[0].is_finished:
        for worker in workers:
            began = now[0] = now[0] + 1
            worker.sync()
            assert (worker.pause, now[0] - began <= 6, began < 500) == ("", True, True)
    assert stores[0].counts() == {"excluded": 5000}


def test_a_link_that_was_refused_just_before_the_scope_widened_is_queued(connect):
    store, other = connect(), connect()
    sow(store, ["http://a.test/"], Rule(), 0)
    worker = Worker(store, Config())
    worker.sync()
    add_to_scope(other, {"http://b.test/": Rule()})
    worker.ledger.lead([Lead("http://b.test/1", 0.5, 1), Lead("http://c.test/1", 0.5, 1)])
    worker.commit()
    assert store.counts() == {"new": 2, "filtered": 1}


def test_twice_the_redirecting_seeds_move_twice_the_bytes_of_scope(tmp_path, monkeypatch):
    fact, read = SqliteStore.fact, []

    def counted(store, name):
        read.append(len(value := fact(store, name) or b""))
        return value or None

    def bytes_read(count):
        sites = {}
        for name in (f"h{number}.example" for number in range(count)):
            sites[name] = lambda path, name=name: answer_with("", 301, location=f"http://www.{name}{path}")
            sites[f"www.{name}"] = {"/": page(name)}.get
        world = Simulation(tmp_path / str(count), sites, "owner", most_hosts=8, obeys_robots=False)
        read.clear()
        assert world.run([f"http://{name}/" for name in sites if not name.startswith("www.")], kill_after=600)
        assert sum(entry.state == "fetched" for entry in world.entries()) == count
        return sum(read)

    monkeypatch.setattr(SqliteStore, "fact", counted)
    assert bytes_read(200) < 2.2 * bytes_read(100)


def test_a_long_list_of_seeds_is_sown_in_steps_between_which_the_lease_can_be_kept(opener):
    store, counts = opener(), []
    seeds = [f"http://h.test/{number}" for number in range(4500)]
    sow(store, seeds, Rule(), 0, meanwhile=lambda: counts.append(store.counts().get("new", 0)))
    assert (counts, store.counts()) == ([0, 2000, 4000], {"new": 4500})


@pytest.mark.parametrize("reads_between", [False, True])
def test_added_seeds_reach_every_reader_and_take_later_filters(store, reads_between):
    reader = SharedScope(store)
    for change in (
        lambda: sow(store, ["http://a.test/"], Rule(), 0),
        lambda: add_to_scope(store, {"http://b.test/": Rule()}),
        lambda: change_scope(store, lambda scope: scope.with_filters(deny="x")),
        lambda: add_to_scope(store, {"http://c.test/": Rule(deny="y")}),
        lambda: add_to_scope(store, {"http://d.test/": Rule(), "http://a.test/": Rule()}),
    ):
        change()
        assert not reads_between or reader.catch_up()
    assert reader.catch_up() != reads_between
    assert [rule.deny for _, rule in sorted(reader.scope.seeds.items())] == ["x", "x", "y", ""]


def test_a_reader_forgets_the_seeds_that_redis_lost_and_learns_those_that_came_since(connect, redis_server):
    reader = SharedScope(store := connect())
    add_to_scope(store, {"http://kept.test/": Rule()})
    redis_server.mark()
    add_to_scope(store, {"http://lost.test/": Rule()})
    reader.catch_up()
    redis_server.restart_from_mark()
    add_to_scope(store, {"http://new.test/": Rule()})
    reader.catch_up()
    assert list(reader.scope.seeds) == ["http://kept.test/", "http://new.test/"]


def test_a_pushed_seed_leaves_its_sites_filters_as_they_are(store):
    reader = SharedScope(store)
    sow(store, ["http://a.test/"], Rule(deny="x"), 0)
    sow_pushed(store, Scope.decode(store.fact("scope")), ["http://a.test/1", "http://b.test/"], Rule(), 0)
    reader.catch_up()
    assert [bool(reader.scope.refusal(f"http://{it}.test/x", 1)) for it in "ab"] == [True, False]
    assert store.counts() == {"new": 3}
