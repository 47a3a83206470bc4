"""A real OpenSearch on loopback, for `make test-opensearch`."""

import os
import pwd
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from opensearchpy import OpenSearch

from demo.servers import free_port
from tests.conftest import crawl, web  # noqa: F401


@pytest.fixture(scope="session")
def server():
    """Gives its URL."""
    program = shutil.which("opensearch") or pytest.fail("needs opensearch on the PATH: see docs/publish.md")
    home, port = Path(program).resolve().parents[1], free_port()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "home").mkdir()
        for part in ("bin", "config"):  # it finds its home from where its script really is
            shutil.copytree(home / part, folder / "home" / part)
        for part in home.iterdir():
            if part.name not in ("bin", "config", "logs", "data", "plugins"):
                (folder / "home" / part.name).symlink_to(part)
        for part in ("logs", "plugins"):
            (folder / "home" / part).mkdir()
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # it does not run as root
        for path in (folder, *folder.rglob("*")) if user else ():
            os.chown(path, user, -1, follow_symlinks=False)
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        java = Path(shutil.which("java")).resolve().parents[1]
        options = "-Xms400m -Xmx400m -XX:TieredStopAtLevel=1"
        with (folder / "output").open("w") as output:
            process = subprocess.Popen(
                [folder / "home/bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())],
                cwd=folder,
                env={**os.environ, "OPENSEARCH_JAVA_HOME": str(java), "OPENSEARCH_JAVA_OPTS": options},
                user=user,
                stdout=output,
                stderr=output,
            )
        try:
            while "] started" not in (said := (folder / "output").read_text()):
                assert process.poll() is None, said
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


@pytest.fixture
def client(server):
    with OpenSearch(server, timeout=120) as connected:
        yield connected
        connected.indices.delete(index="webmine,other", ignore_unavailable=True)
