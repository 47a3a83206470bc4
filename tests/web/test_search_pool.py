import asyncio
import os
import signal
import time
from pathlib import Path

import pytest
import uvloop
from anyio import BrokenWorkerProcess, to_process

from webmine.search import Searcher
from webmine.web import search_pool
from webmine.web.search_pool import BusyError, SearchPool


def die(searcher):
    os._exit(1)


def wait_for(searcher, path):
    while not path.exists():
        time.sleep(0.01)


def test_a_process_that_dies_is_replaced(garden):
    async def search_after_a_death():
        pool = SearchPool(garden.crawl.folder, 1)
        with pytest.raises(BrokenWorkerProcess):
            await pool.run(die)
        return await pool.run(Searcher.search, "hemlock")

    assert asyncio.run(search_after_a_death()).total == 1


def process_id(searcher):
    return os.getpid()


def test_a_spare_process_that_died_while_idle_costs_no_search(garden, monkeypatch):
    async def search_after_a_death():
        pool = SearchPool(garden.crawl.folder, 2)
        both = await asyncio.gather(pool.run(process_id), pool.run(process_id))
        (spare,) = set(both) - {await pool.run(process_id)}
        os.kill(spare, signal.SIGKILL)
        while Path(f"/proc/{spare}").exists():
            await asyncio.sleep(0.01)
        monkeypatch.setattr(to_process, "WORKER_MAX_IDLE_TIME", 0)
        return await pool.run(Searcher.search, "hemlock")

    assert uvloop.run(search_after_a_death()).total == 1


def test_past_the_limit_a_search_is_refused_at_once(garden, monkeypatch, tmp_path):
    async def search_while_busy():
        pool = SearchPool(garden.crawl.folder, 1)
        admitted = asyncio.gather(pool.run(wait_for, tmp_path / "go"), pool.run(Searcher.search, "hemlock"))
        await asyncio.sleep(0)  # both take their places
        with pytest.raises(BusyError):
            await pool.run(Searcher.search, "hemlock")
        (tmp_path / "go").touch()
        return (await admitted)[1], await pool.run(Searcher.search, "hemlock")

    monkeypatch.setattr(search_pool, "MOST_WAITING", 2)
    assert [results.total for results in asyncio.run(search_while_busy())] == [1, 1]
