import os
import time
from concurrent.futures import BrokenExecutor

import pytest

from webmine.search import Searcher
from webmine.web import search_pool
from webmine.web.search_pool import BusyError, SearchPool


def die(searcher):
    os._exit(1)


def wait_for(searcher, path):
    while not path.exists():
        time.sleep(0.01)


def test_a_process_that_dies_is_replaced(garden):
    with SearchPool(garden.crawl.folder, 1) as pool:
        with pytest.raises(BrokenExecutor):
            pool.submit(die).result()
        assert pool.submit(Searcher.search, "hemlock").result().total == 1


def test_past_the_limit_a_search_is_refused_at_once(garden, monkeypatch, tmp_path):
    monkeypatch.setattr(search_pool, "MOST_WAITING", 2)
    with SearchPool(garden.crawl.folder, 1) as pool:
        pool.submit(wait_for, tmp_path / "go")
        waiting = pool.submit(Searcher.search, "hemlock")
        with pytest.raises(BusyError):
            pool.submit(Searcher.search, "hemlock")
        (tmp_path / "go").touch()
        assert waiting.result().total == pool.submit(Searcher.search, "hemlock").result().total == 1
