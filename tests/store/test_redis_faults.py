"""A Redis that is away, full, wrongly set up or shared with others."""

import os
import signal
import time
import traceback

import pytest
from redis.connection import AbstractConnection
from redis.exceptions import TimeoutError as RedisTimeoutError

from tests.redis_server import PASSWORD
from tests.store.samples import entry, journal
from webmine.errors import StorageError, WebmineError
from webmine.store.interface import Batch, StoreAwayError


def a_batch():
    return Batch(offers=[entry("a.test/", rank=1)], hashes=[(1, "key")], journal=b"page")


def test_a_dead_redis_is_away_until_it_is_back(connect, redis_server):
    store, batch = connect(), a_batch()
    redis_server.kill()
    for call in (connect, store.lease, store.backlog, lambda: store.commit(batch)):
        with pytest.raises(StoreAwayError, match=f"127.0.0.1:{redis_server.port} is away"):
            call()
    redis_server.start()
    store.commit(batch)
    assert journal(store) == [b"page"]


def test_a_frozen_redis_is_away_and_the_commit_that_it_then_reads_counts_once(connect, redis_server):
    store, batch = connect(REDIS_PARAMS='{"socket_timeout": 2}'), a_batch()
    store.commit(Batch())
    redis_server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, redis_server.process.pid, os.WSTOPPED)
    with pytest.raises(StoreAwayError):
        store.commit(batch)
    redis_server.process.send_signal(signal.SIGCONT)
    assert journal(connect()) == [b"page"]
    store.commit(batch)
    assert journal(store) == [b"page"]


def test_what_joins_a_batch_after_a_lost_reply_is_written(connect, monkeypatch):
    store, batch, read = connect(), a_batch(), AbstractConnection.read_response
    store.commit(Batch())

    def lose(connection, *arguments, **options):
        read(connection, *arguments, **options)
        raise RedisTimeoutError

    with monkeypatch.context() as patch, pytest.raises(StoreAwayError):
        patch.setattr(AbstractConnection, "read_response", lose)
        store.commit(batch)
    batch.offers.append(entry("a.test/more", rank=2))
    store.commit(batch)
    assert store.counts() == {"new": 2}


def test_a_full_redis_refuses_commits_loudly_and_lets_the_indexer_drain_it(connect, redis_server):
    connect().commit(Batch(journal=b"page"))
    redis_server.client.config_set("maxmemory", 1)
    store = connect()
    with pytest.raises(StorageError, match=r"out of memory.*maxmemory") as caught:
        store.commit(a_batch())
    assert (type(caught.value), store.counts()) == (StorageError, {})
    assert store.update_fact("corpus", lambda _: b"ours") == b"ours"
    store.trim_journal(store.read_journal(None, 100)[0][0])
    assert store.backlog() == 0


def test_a_scan_misses_no_url_when_redis_restarts_under_it(connect, redis_server):
    store = connect()
    store.commit(Batch(offers=[entry(f"a.test/{number}", rank=number) for number in range(3000)]))
    redis_server.mark()
    scan = store.scan()
    keys = {it.key for it in next(scan)}
    redis_server.restart_from_mark()
    assert len(keys | {it.key for entries in scan for it in entries}) == 3000


def test_a_redis_that_cannot_write_its_file_refuses_commits_loudly(connect, redis_server):
    store = connect()
    (redis_server.folder / "dump.rdb").mkdir()
    redis_server.client.config_set("save", "3600 1")
    redis_server.client.bgsave()
    while redis_server.client.info()["rdb_bgsave_in_progress"]:
        time.sleep(0.01)
    with pytest.raises(StorageError, match="cannot write to its disk") as caught:
        store.commit(a_batch())
    assert type(caught.value) is StorageError


@pytest.mark.parametrize(
    "spoil",
    [
        ("SET", "webmine:journal:sizes", "x"),
        ("ACL", "SETUSER", "default", "-xadd"),
        ("SET", "webmine:backlog", "x"),
    ],
)
def test_a_write_that_redis_would_refuse_tears_no_batch(connect, redis_server, spoil):
    store = connect()
    redis_server.client.execute_command(*spoil)
    before = redis_server.client.keys()
    with pytest.raises(StorageError, match="refused"):
        store.commit(a_batch())
    assert redis_server.client.keys() == before


def test_a_rank_that_is_not_a_number_tears_no_batch(connect, redis_server):
    with pytest.raises(StorageError, match="not a number"):
        connect().commit(Batch(offers=[entry("a.test/1", rank=1), entry("a.test/2", rank=float("nan"))]))
    assert redis_server.client.keys() == []


def test_a_redis_that_evicts_is_refused(connect, redis_server):
    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(StorageError, match="maxmemory-policy noeviction"):
        connect()


def test_a_redis_without_its_append_only_file_gets_a_warning(connect, redis_server, caplog):
    connect()
    assert not caplog.text
    redis_server.client.config_set("appendonly", "no")
    connect()
    assert "appendonly yes" in caplog.text


def test_another_format_is_refused(connect, redis_server):
    connect().commit(a_batch())
    redis_server.client.incr("webmine:format")
    with pytest.raises(StorageError, match="has format 2"):
        connect()


def test_crawls_with_different_names_share_nothing(connect, redis_server):
    news, other = connect(WEBMINE_NAME="news"), connect()
    news.lease()
    news.commit(a_batch())
    assert (other.counts(), other.workers(), other.backlog()) == ({}, [], 0)
    assert news.name != other.name
    assert all(key.startswith(b"news:") for key in redis_server.client.scan_iter())


@pytest.mark.parametrize("lease", ["soon", "0", "nan", -1])
def test_a_lease_length_must_be_seconds(connect, lease):
    with pytest.raises(WebmineError, match="WEBMINE_LEASE"):
        connect(WEBMINE_LEASE=lease)


def test_no_message_holds_the_password(opener, redis_server):
    address = f"127.0.0.1:{redis_server.port}"
    assert PASSWORD not in opener(REDIS_URL=redis_server.url).name
    assert opener(REDIS_URL=f"redis://{address}", REDIS_PARAMS={"password": PASSWORD}).counts() == {}
    for settings in (
        {"REDIS_URL": f"redis://:{PASSWORD}x@{address}"},
        {"REDIS_URL": f"redis://{PASSWORD}@{address}"},
        {"REDIS_URL": f"redis://:{PASSWORD}/x@{address}"},
        {"REDIS_URL": f"redis://:{PASSWORD}#x@{address}"},
        {"REDIS_URL": f"redis://:{PASSWORD}?x@{address}"},
        {"REDIS_URL": f"http://:{PASSWORD}@{address}"},
        {"REDIS_URL": f"redis://{address}", "REDIS_PARAMS": f"password={PASSWORD}"},
        {"REDIS_URL": f"redis://{address}", "REDIS_PARAMS": {"pasword": PASSWORD}},
    ):
        with pytest.raises(WebmineError, match="REDIS_URL") as caught:
            opener(**settings)
        assert PASSWORD not in "".join(traceback.format_exception(caught.value))
