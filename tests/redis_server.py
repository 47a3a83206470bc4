"""A real redis-server on a free loopback port, which a test can kill and start again."""

import pytest

from demo.servers import RedisServer
from tests.needs import program

PASSWORD = "s3cr3tword"


@pytest.fixture
def redis_server(tmp_path):
    """It has a password, so that any test can look for that in what it sees."""
    program("redis-server")
    with RedisServer(tmp_path / "redis", PASSWORD) as server:
        yield server
