"""A real redis-server on a free loopback port, which a test can kill and start again."""

import socket

import pytest

from demo.servers import RedisServer
from tests.needs import program

PASSWORD = "s3cr3tword"


@pytest.fixture
def redis_server(tmp_path):
    """It has a password, so that any test can look for that in what it sees."""
    program("redis-server")
    server = RedisServer(tmp_path / "redis", PASSWORD)
    with socket.socket() as reservation:  # so that no other test is given the port while Redis is down
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", server.port))
        with server:
            yield server
