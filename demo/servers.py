"""Redis and scrapyd on free loopback ports, for the demo, the tests and the benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
SCRAPYD_CONF = """[scrapyd]
bind_address = 127.0.0.1
http_port = {port}
poll_interval = 0.2
max_proc = 4
"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class RedisServer:
    def __init__(self, folder: Path, password: str | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self._password = folder, free_port(), password
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, password=password, retry=Retry(NoBackoff(), 0))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.client.close()

    def start(self) -> None:
        options = {
            "bind": "127.0.0.1",
            "port": self.port,
            "dir": self.folder,
            "appendonly": "yes",
            "save": "",
        }
        options["requirepass"] = self._password or ""
        arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
        self.process = subprocess.Popen(
            ["redis-server", *arguments], stdout=subprocess.DEVNULL, process_group=0
        )
        while self.process.poll() is None:
            try:
                self.client.ping()
                return
            except redis.ConnectionError:
                time.sleep(0.01)
        raise RuntimeError("redis-server did not start")

    def kill(self) -> None:
        _kill_with_children(self.process)

    def mark(self) -> None:
        """Note how far the append-only file has come."""
        self._marked = {path: path.stat().st_size for path in self.folder.glob("appendonlydir/*.incr.aof")}

    def restart_from_mark(self) -> None:
        """Come back as after a power cut: without what was written since `mark`."""
        self.kill()
        for path, size in self._marked.items():
            os.truncate(path, size)
        self.start()


class Scrapyd:
    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self._port, self._environment = folder, free_port(), environment
        self.url = f"http://127.0.0.1:{self._port}/"

    def __enter__(self) -> Self:
        (self.folder / "scrapyd.conf").write_text(SCRAPYD_CONF.format(port=self._port))
        with (self.folder / "scrapyd.log").open("w") as log:
            self._process = subprocess.Popen(
                [BIN / "scrapyd", "--pidfile="],
                cwd=self.folder,
                env={**os.environ, **self._environment},
                stdout=log,
                stderr=log,
                process_group=0,
            )
        try:
            while self._process.poll() is None:
                try:
                    self.ask("daemonstatus")
                    return self
                except OSError:
                    time.sleep(0.1)
            raise RuntimeError(f"scrapyd did not start: {(self.folder / 'scrapyd.log').read_text()}")
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        _kill_with_children(self._process)

    def deploy(self) -> None:
        """From a copy of the project, as scrapyd-deploy builds in the folder that it is run from."""
        project = self.folder / "project"
        shutil.copytree(ROOT / "webmine", project / "webmine", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "setup.py", "README.md"):
            shutil.copy(ROOT / name, project)
        settings = (ROOT / "scrapy.cfg").read_text()
        (project / "scrapy.cfg").write_text(settings.replace("http://127.0.0.1:6800/", self.url))
        done = subprocess.run([BIN / "scrapyd-deploy"], cwd=project, capture_output=True, text=True)
        if '"status": "ok"' not in done.stdout:
            raise RuntimeError(f"scrapyd-deploy failed: {done.stdout}{done.stderr}")

    def schedule(self, spider: str, settings: Mapping[str, object], **arguments: str) -> str:
        assignments = [f"{name}={value}" for name, value in settings.items()]
        return self.tell("schedule", spider=spider, setting=assignments, **arguments)["jobid"]

    def has_finished(self, job: str) -> bool:
        return self.ask("status", job=job)["currstate"] == "finished"

    def log(self, job: str) -> str:
        return "".join(path.read_text() for path in self.folder.glob(f"logs/*/*/{job}.log"))

    def ask(self, service: str, **fields: Any) -> dict[str, Any]:
        return self._open(f"{service}.json?{urlencode(fields)}")

    def tell(self, service: str, **fields: Any) -> dict[str, Any]:
        return self._open(f"{service}.json", urlencode({"project": "webmine", **fields}, True).encode())

    def _open(self, path: str, form: bytes | None = None) -> dict[str, Any]:
        with build_opener(ProxyHandler({})).open(self.url + path, form, timeout=120) as response:
            answer = json.load(response)
        if answer["status"] != "ok":
            raise RuntimeError(f"scrapyd said: {answer}")
        return answer
