"""URLs, hosts and hashes, in both stores."""

import pytest

from tests.store.samples import EVERYWHERE, A, B, C, addresses, entry, stored
from webmine.frontier.entries import Entry, History, HostRecord, RobotsRecord
from webmine.frontier.partitions import partition_of
from webmine.store.interface import Batch


def test_every_field_of_an_entry_comes_back(store, reopen):
    history = History(1.5, 'W/"é"', body_hash=-(2**63), digest=2**63 - 1, intervals=[(86400.25, True)])
    full = Entry("http://a.test/é?a=1&b=2", "http://a.test/é?b=2&a=1\0", A, "failed", history=history)
    full.rank, full.due, full.priority, full.depth = -1e9 / 3, 1.8e9 / 7, 1 / 3, 70_000
    full.kind, full.via, full.notes, full.request = "sitemap", ["x"], {"shark": 0.1}, "{}" * 50_000
    store.commit(Batch(entries=[full]))
    assert reopen().entries([full.key, "http://a.test/other"]) == {full.key: full}


def test_an_entry_replaces_all_but_importance(store):
    store.commit(Batch(offers=[entry("a.test/", rank=1, depth=1, reason="old")]))
    store.set_importance([("http://a.test/", 2.5), ("http://a.test/unknown", 3)])
    store.commit(Batch(entries=[entry("a.test/", state="fetched", depth=4, importance=9)]))
    assert stored(store, "a.test/") == entry("a.test/", state="fetched", depth=4, importance=2.5)
    assert store.counts() == {"fetched": 1}
    assert store.pending([A], 10) == {A: []}


@pytest.mark.parametrize(
    ("known", "offer", "is_replaced"),
    [
        ({"state": "filtered"}, {"rank": 2}, True),
        ({"state": "filtered"}, {"state": "filtered"}, False),
        ({"rank": 1, "priority": 0.4}, {"rank": 2, "priority": 0.5}, True),
        ({"rank": 1, "priority": 0.5}, {"rank": 2, "priority": 0.5}, False),
        ({"rank": 1, "priority": 0.4}, {"state": "filtered", "priority": 0.9}, False),
        ({"state": "fetched", "priority": 0.1}, {"rank": 2, "priority": 0.9}, False),
        ({"state": "failed", "rank": 1, "priority": 0.1}, {"rank": 2, "priority": 0.9}, False),
    ],
)
@pytest.mark.parametrize("depths", [(1, 5), (5, 1)])
def test_an_offer_replaces_only_a_filtered_or_lesser_url_and_the_lesser_depth_stays(
    store, known, offer, is_replaced, depths
):
    store.commit(Batch(entries=[entry("a.test/", depth=depths[0], **known)]))
    store.commit(Batch(offers=[entry("a.test/", depth=depths[1], reason="offered", **offer)]))
    winner = {**offer, "reason": "offered"} if is_replaced else known
    assert stored(store, "a.test/") == entry("a.test/", depth=1, **winner)


def test_two_offers_in_one_batch_keep_the_lesser_depth(store):
    store.commit(Batch(offers=[entry("a.test/", rank=1, depth=5), entry("a.test/", rank=2, depth=2)]))
    assert stored(store, "a.test/") == entry("a.test/", rank=1, depth=2)


def test_a_page_that_links_to_itself_is_not_queued_again(store):
    store.commit(
        Batch(entries=[entry("a.test/", state="fetched")], offers=[entry("a.test/", rank=1, priority=1)])
    )
    assert store.waiting_hosts(EVERYWHERE, 0, 10) == []


def test_pending_urls_come_by_rank_capped_per_host_and_stay_pending(store):
    offers = [entry(f"a.test/{rank}", rank=rank) for rank in (3, -1.5, 2, 0)] + [entry("b.test/", rank=9)]
    store.commit(Batch(offers=offers))
    for _ in range(2):
        found = {host: addresses(queue) for host, queue in store.pending([A, B, C], 3).items()}
        assert found == {A: ["a.test/-1.5", "a.test/0", "a.test/2"], B: ["b.test/"], C: []}


def test_waiting_hosts_are_those_of_the_partitions_that_wake_in_time_earliest_first(store):
    records = [
        HostRecord(A, next_contact=30),
        HostRecord(B, next_contact=5, rest_until=20),
        HostRecord("d.test:80"),
    ]
    store.commit(Batch(hosts=records))
    store.commit(Batch(offers=[entry(f"{name}.test/", rank=1) for name in "abc"]))
    assert store.waiting_hosts(EVERYWHERE, float("inf"), 10) == [C, B, A]
    assert store.waiting_hosts(EVERYWHERE, 20, 10) == [C, B]
    assert store.waiting_hosts(EVERYWHERE, 30, 1) == [C]
    assert store.waiting_hosts([partition_of(A)], 30, 10) == [A]
    store.commit(Batch(hosts=[HostRecord(C, rest_until=99)]))
    assert store.waiting_hosts(EVERYWHERE, 30, 10) == [B, A]


def test_due_urls_are_those_of_the_partitions_whose_time_has_come(store):
    times = {"a.test/late": 50, "a.test/soon": 10, "b.test/": 20, "b.test/never": None}
    store.commit(Batch(entries=[entry(address, state="fetched", due=due) for address, due in times.items()]))
    assert addresses(store.due(EVERYWHERE, 20, 10)) == ["a.test/soon", "b.test/"]
    assert addresses(store.due(EVERYWHERE, 99, 1)) == ["a.test/soon"]
    assert addresses(store.due([partition_of(B)], 99, 10)) == ["b.test/"]
    store.commit(Batch(entries=[entry("a.test/soon", state="fetched", rank=1)]))
    assert addresses(store.due(EVERYWHERE, 20, 10)) == ["b.test/"]


def test_a_crawl_is_finished_once_seeded_with_nothing_to_wake_for(store):
    assert not store.is_finished(100)
    store.commit(Batch(offers=[entry("a.test/", rank=1)], hosts=[HostRecord(A, rest_until=50)]))
    store.update_fact("seeded", lambda _: b"")
    assert (store.is_finished(49), store.is_finished(50)) == (True, False)
    store.commit(Batch(entries=[entry("a.test/", state="gone")]))
    assert store.is_finished(float("inf"))


def test_a_hosts_record_and_rules_come_back_and_a_stranger_gets_a_blank(store):
    record, rules = HostRecord(A, gap=2, barren_runs={"/x": 1}), RobotsRecord(5, "Disallow: /é")
    store.commit(Batch(offers=[entry("b.test/", rank=1)], hosts=[record], robots={A: rules}))
    assert store.host_states([A, B, C]) == {
        A: (record, rules),
        B: (HostRecord(B), None),
        C: (HostRecord(C), None),
    }


def test_hosts_are_listed_if_contacted_or_pending(store):
    offers = [entry("b.test/1", rank=1), entry("b.test/2", rank=2), entry("c.test/", state="filtered")]
    store.commit(Batch(offers=offers, hosts=[HostRecord(A, answers=1)]))
    assert {record.host: (record.answers, pending) for record, pending in store.hosts()} == {
        A: (1, 0),
        B: (0, 2),
    }


def test_a_hashs_first_holder_keeps_it_until_it_gives_it_up(store):
    low = -(2**63)
    store.commit(Batch(hashes=[(low, "first"), (low, "second")]))
    store.commit(Batch(dropped_hashes=[(low, "second")], hashes=[(low, "third")]))
    assert store.holders([low, low + 1]) == {low: "first"}
    store.commit(Batch(dropped_hashes=[(low, "first")], hashes=[(low, "third")]))
    assert store.holders({low}) == {low: "third"}


def test_a_scan_meets_every_url_once_in_bounded_batches_while_the_caller_commits(store):
    offers = [entry(f"h{number % 1500}.test/{number}", rank=number) for number in range(6000)]
    store.commit(Batch(offers=offers))
    met = []
    for batch in store.scan():
        assert len(batch) < len(offers)
        met += addresses(batch)
        store.commit(Batch(entries=[entry(address, state="filtered") for address in addresses(batch[::2])]))
    assert sorted(met) == sorted(addresses(offers))
    assert sum(pending for _, pending in store.hosts()) == store.counts()["new"]


def test_clear_forgets_urls_and_keeps_hosts(store):
    urls = [entry("a.test/", rank=1), entry("b.test/", state="fetched", due=1)]
    store.commit(Batch(entries=urls, hashes=[(1, "key")], hosts=[HostRecord(A, next_contact=7)]))
    store.clear()
    assert (store.counts(), store.holders([1]), store.due(EVERYWHERE, 9, 9)) == ({}, {}, [])
    assert (store.pending([A], 9), store.waiting_hosts(EVERYWHERE, 9, 9)) == ({A: []}, [])
    assert list(store.hosts()) == [(HostRecord(A, next_contact=7), 0)]
    store.commit(Batch(offers=[entry("a.test/", rank=1)]))
    assert [store.waiting_hosts(EVERYWHERE, before, 9) for before in (6, 7)] == [[], [A]]


def test_asking_about_nothing_gives_nothing(store):
    assert store.pending([], 1) == store.host_states([]) == store.holders([]) == store.entries([]) == {}
    assert (
        store.waiting_hosts([], 1, 1) == store.due([], 1, 1) == store.fed_seeds() == list(store.scan()) == []
    )
