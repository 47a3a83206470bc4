"""Batches, leases, facts and the journal, in both stores."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.store.samples import EVERYWHERE, entry, journal
from webmine.store.interface import Batch, StaleLeaseError


def test_a_lone_worker_holds_every_partition_and_keeps_its_epochs(store, reopen):
    assert reopen().workers() == []
    leases = store.lease()
    assert (set(leases.epochs), leases.surplus, leases.has_lost_commits) == (set(EVERYWHERE), set(), False)
    assert max(leases.inherited_at.values()) < 60  # nobody came before
    assert store.lease() == leases
    assert [worker.partitions for worker in reopen().workers()] == [len(EVERYWHERE)]
    store.release(leases.epochs, leaving=True)
    assert reopen().workers() == []


def test_a_batch_under_an_old_epoch_writes_nothing(store, reopen):
    old = store.lease().epochs
    store.commit(Batch(journal=b"in time", epochs=old))
    store.release(old, leaving=True)
    new = reopen().lease().epochs
    assert all(new[partition] > old[partition] for partition in EVERYWHERE)
    with pytest.raises(StaleLeaseError):
        store.commit(Batch(offers=[entry("a.test/", rank=1)], journal=b"late", epochs={3: old[3]}))
    assert (store.counts(), journal(store)) == ({}, [b"in time"])


def test_a_batch_written_twice_counts_once_and_an_equal_one_counts_again(store):
    batch = Batch(offers=[entry("a.test/", rank=1)], journal=b"once")
    store.commit(batch)
    store.commit(batch)
    assert (store.counts(), journal(store), store.backlog()) == ({"new": 1}, [b"once"], 4)
    store.commit(Batch(offers=[entry("a.test/", rank=1)], journal=b"once"))
    assert journal(store) == [b"once", b"once"]


def test_a_batch_that_fails_halfway_writes_nothing(store):
    broken = Batch(offers=[entry("a.test/", rank=1)], robots={"a.test:80": object()}, journal=b"x")
    with pytest.raises(TypeError):
        store.commit(broken)
    assert (store.counts(), store.backlog()) == ({}, 0)


def test_the_journal_is_read_in_order_by_bytes_and_trimmed(store):
    for data in (b"a" * 10, b"", b"b" * 10, b"\0\xff" * 5):
        store.commit(Batch(journal=data))
    (first, _), (second, _), (third, last) = store.read_journal(None, 100)
    assert (last, store.backlog()) == (b"\0\xff" * 5, 30)
    assert [len(store.read_journal(None, most)) for most in (0, 1, 10, 11, 21)] == [1, 1, 1, 2, 3]
    assert store.read_journal(first, 1) == [(second, b"b" * 10)]
    assert store.read_journal(third, 100) == []
    for _ in range(2):
        store.trim_journal(second)
        assert (store.read_journal(None, 100), store.backlog()) == ([(third, last)], 10)


def test_cursors_never_repeat_even_after_the_journal_was_emptied(store):
    cursor = None
    for number in range(50):
        store.commit(Batch(journal=b"%d" % number))
        [(cursor, data)] = store.read_journal(cursor, 100)
        assert data == b"%d" % number
        store.trim_journal(cursor)
    assert store.backlog() == 0


def test_a_fact_may_be_missing_empty_or_binary(store):
    assert store.fact("scope") is None
    assert store.update_fact("scope", lambda old: b"" if old is None else b"wrong") == b""
    assert store.update_fact("scope", lambda old: old + b"\0\xff") == store.fact("scope") == b"\0\xff"


def test_changes_to_a_fact_from_several_workers_all_count(reopen):
    def add(store):
        for _ in range(25):
            store.update_fact("count", lambda old: (old or b"") + b".")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, [reopen() for _ in range(4)]))
    assert len(reopen().fact("count")) == 100
