"""A real OpenSearch on loopback, and the query that the docs give for it."""

import json
import os
import pwd
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from demo.servers import ROOT, free_port

QUERY = re.search(r"```json\n(.*?)```", (ROOT / "docs/publish.md").read_text(), re.S)[1]


def search(client, words):
    body = json.loads(QUERY.replace('"QUERY"', json.dumps(words)))
    return [hit["_source"]["url"] for hit in client.search(index="webmine", body=body)["hits"]["hits"]]


@contextmanager
def opensearch():
    """Gives its URL."""
    program = shutil.which("opensearch") or sys.exit("Needs opensearch on the PATH: see docs/publish.md")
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
