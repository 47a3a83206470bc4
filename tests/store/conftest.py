from contextlib import ExitStack

import pytest

from tests.redis_server import redis_server  # noqa: F401
from webmine.folder import Folder
from webmine.store import open_store


@pytest.fixture
def opener(tmp_path, monkeypatch):
    """Opens a store with the given settings, and closes it after the test."""
    monkeypatch.delenv("WEBMINE_REDIS_URL", raising=False)
    with ExitStack() as stores:
        yield lambda **settings: stores.enter_context(open_store(Folder(tmp_path / "crawl", settings)))


@pytest.fixture
def connect(opener, redis_server):  # noqa: F811
    """Opens one more connection to the same Redis store."""
    return lambda **settings: opener(**{"REDIS_URL": redis_server.url, **settings})


@pytest.fixture(params=["sqlite", "redis"])
def reopen(request, opener):
    """Opens one more connection to the same store, of each kind in turn."""
    if request.param == "sqlite":
        return opener
    return request.getfixturevalue("connect")


@pytest.fixture
def store(reopen):
    return reopen()
