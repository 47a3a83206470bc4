"""Moments too short to meet by chance, with workers in this process."""

import pytest

from webmine.frontier.pace import PACES
from webmine.frontier.scope import Rule
from webmine.store import open_store
from webmine.store.interface import Batch
from webmine.worker.config import Config
from webmine.worker.leases import Tenure
from webmine.worker.seeding import sow
from webmine.worker.worker import Worker


@pytest.fixture
def store(fleet):
    with open_store(fleet.folder) as opened:
        yield opened


def test_a_seed_that_another_worker_adds_mid_poll_is_judged_by_its_own_scope(fleet, store, monkeypatch):
    waiting_hosts = store.waiting_hosts

    def sow_first(*arguments):
        sow(fleet.store, ["http://a.test/"], Rule(), 0)
        return waiting_hosts(*arguments)

    monkeypatch.setattr(store, "waiting_hosts", sow_first)
    worker = Worker(store, Config(pace=PACES["owner"]))
    worker.sync()
    assert worker.next_visit().entry.url == "http://a.test/robots.txt"


def test_a_worker_without_partitions_also_starts_over_when_redis_loses_its_seeds(fleet, store, redis_server):
    fleet.store.lease()
    tenure = Tenure(store)
    assert tenure.renew(0, "")
    redis_server.mark()
    store.commit(Batch(journal=b"lost"))
    redis_server.restart_from_mark()
    assert not tenure.renew(0, "")
