"""Workers that join, leave and fall silent, and a Redis that forgets its last second."""

import time
from collections import Counter

import pytest

from tests.store.samples import EVERYWHERE, entry, journal
from webmine.frontier.partitions import partition_of
from webmine.store.interface import Batch, StaleLeaseError


def settle(workers):
    """Each worker's partitions once the surplus has changed hands; none ever has two owners."""
    held = {}
    for worker in workers * 3:
        leases = worker.lease()
        held[worker] = set(leases.epochs)
        assert max(Counter(partition for mine in held.values() for partition in mine).values()) == 1
        worker.release(leases.surplus)
        held[worker] -= leases.surplus
    return list(held.values())


def let_pass(redis_server, seconds):
    """In place of short leases and sleeps: what Redis is waiting for comes this much nearer."""
    script = """
        local fleet = cmsgpack.unpack(redis.call('GET', KEYS[1]))
        for _, worker in pairs(fleet.workers) do worker.expires = worker.expires - ARGV[1] end
        fleet.unsure_until = fleet.unsure_until and fleet.unsure_until - ARGV[1]
        redis.call('SET', KEYS[1], cmsgpack.pack(fleet))
    """
    redis_server.client.eval(script, 1, "webmine:fleet", 1000 * seconds)


def test_partitions_are_shared_evenly_as_workers_join_and_leave(connect):
    workers = []
    for shares in ([64], [32, 32], [21, 21, 22], [16] * 4, [12, 13, 13, 13, 13]):
        workers.append(connect())
        assert sorted(map(len, settle(workers))) == shares
    workers.pop(0).release([], leaving=True)
    assert sorted(map(len, settle(workers))) == [16] * 4


def test_a_surplus_stays_with_its_owner_and_stays_the_same_until_released(connect):
    first, second = connect(), connect()
    first.lease()
    assert second.lease().epochs == {}
    surplus = first.lease().surplus
    assert (len(surplus), first.lease().surplus, second.lease().epochs) == (32, surplus, {})
    released = time.time()
    first.release(surplus)
    inherited = second.lease().inherited_at
    assert set(inherited) == surplus
    assert released - 0.002 <= min(inherited.values()) <= time.time()


def test_a_worker_with_all_the_work_trades_half_of_it_and_then_nothing_moves(connect):
    workers = [connect(), connect()]
    first, _ = settle(workers)
    hosts = [f"h{number}.test" for number in range(99) if partition_of(f"h{number}.test:80") in first][:8]
    workers[0].commit(Batch(offers=[entry(f"{host}/", rank=1) for host in hosts]))
    shares = settle(workers)
    assert [(len(mine), len(workers[0].waiting_hosts(mine, 0, 99))) for mine in shares] == [(32, 4)] * 2
    assert [worker.lease().surplus for worker in workers] == [set(), set()]


def test_a_silent_workers_partitions_pass_on_after_its_lease_and_it_cannot_commit(connect, redis_server):
    silent, other = connect(WEBMINE_LEASE="600"), connect(WEBMINE_LEASE=6000)
    leases = silent.lease("resting")
    let_pass(redis_server, 500)
    assert (leases.seconds, other.lease().epochs) == (600, {})
    assert sorted((it.partitions, it.note) for it in other.workers()) == [(0, ""), (64, "resting")]
    let_pass(redis_server, 100)
    expired = time.time()
    with pytest.raises(StaleLeaseError):
        silent.commit(Batch(journal=b"late", epochs=leases.epochs))
    assert len(other.workers()) == 1
    assert min(other.lease().inherited_at[partition] for partition in EVERYWHERE) >= expired - 0.002
    assert silent.lease().epochs == {}


def test_a_restart_that_lost_nothing_changes_no_lease(connect, redis_server):
    worker = connect()
    leases = worker.lease()
    worker.commit(Batch(journal=b"kept", epochs=leases.epochs))
    redis_server.kill()
    redis_server.start()
    assert (worker.lease(), journal(worker)) == (leases, [b"kept"])


def test_a_worker_is_told_when_redis_lost_its_commits_and_no_cursor_or_epoch_comes_again(
    connect, redis_server
):
    worker = connect()
    old = worker.lease().epochs
    worker.update_fact("seeded", lambda _: b"1")
    redis_server.mark()
    worker.commit(Batch(offers=[entry("a.test/", rank=1)], journal=b"lost", epochs=old))
    [(cursor, _)] = worker.read_journal(None, 100)
    redis_server.restart_from_mark()
    assert not worker.is_finished(1)
    with pytest.raises(StaleLeaseError, match="lost"):
        worker.commit(Batch(journal=b"built on what was lost", epochs=old))
    new = worker.lease()
    assert new.has_lost_commits and not worker.lease().has_lost_commits
    assert min(new.epochs[partition] for partition in EVERYWHERE) > max(old.values())
    worker.commit(Batch(journal=b"next", epochs=new.epochs))
    assert [data for _, data in worker.read_journal(cursor, 100)] == [b"next"]


def test_partitions_whose_claim_a_restart_may_have_lost_wait_out_one_lease(connect, redis_server):
    first, forgotten = connect(WEBMINE_LEASE=600), connect(WEBMINE_LEASE=600)
    first.lease()
    redis_server.mark()
    _, claimed = settle([first, forgotten])
    redis_server.restart_from_mark()
    restarted = time.time()
    for seconds in (500, 100):
        assert first.lease().epochs.keys().isdisjoint(claimed)
        assert "restarted" in first.workers()[0].note
        let_pass(redis_server, seconds)
    inherited_at = first.lease().inherited_at
    assert min(inherited_at[partition] for partition in claimed) >= restarted - 0.002
