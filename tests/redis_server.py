"""A real redis-server on a free loopback port, which a test can kill and start again."""

import shutil
import socket
import subprocess
import time

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.needs import program


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self, folder, password=None, **options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port = folder, free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, password=password, retry=Retry(NoBackoff(), 0))
        self._options = {"appendonly": "yes", "save": "", "requirepass": password or "", **options}
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.client.close()

    def start(self):
        options = {"bind": "127.0.0.1", "port": self.port, "dir": self.folder, **self._options}
        arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
        self.process = subprocess.Popen([program("redis-server"), *arguments], stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                return self.client.ping()
            except redis.ConnectionError:
                time.sleep(0.01)
        raise RuntimeError("redis-server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def mark(self):
        """Note how far the append-only file has come."""
        self._marked = {path: path.stat().st_size for path in self.folder.glob("appendonlydir/*.incr.aof")}

    def restart_from_mark(self):
        """Come back as after a power cut: without what was written since `mark`."""
        self.kill()
        for path, size in self._marked.items():
            with path.open("r+b") as file:
                file.truncate(size)
        self.start()


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server
    shutil.rmtree(server.folder)
