"""Five real sites, from Debian's documentation packages, each served by nginx on its own loopback address."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from demo.servers import free_port

MANUALS = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "django": Path("/usr/share/doc/python-django-doc/html"),
    "sqlite": Path("/usr/share/doc/sqlite3"),
    "git": Path("/usr/share/doc/git-doc"),
}
INSTALL = "apt-get install nginx-light python3.11-doc postgresql-doc-15 python-django-doc sqlite3-doc git-doc"


@contextmanager
def served() -> Iterator[dict[str, str]]:
    """Each manual's name and the URL of its front page."""
    if not all(root.exists() for root in MANUALS.values()):
        raise SystemExit(f"The manuals are missing: {INSTALL}")
    port = free_port()
    addresses = {name: f"127.0.1.{number}" for number, name in enumerate(MANUALS, 1)}
    servers = "".join(
        f"server {{ listen {addresses[name]}:{port}; root {MANUALS[name]}; }}" for name in MANUALS
    )
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "nginx.conf")
        config.write_text(
            f"daemon off; pid {scratch}/pid; events {{}}"
            f" http {{ include /etc/nginx/mime.types; default_type application/octet-stream; access_log off;"
            f" log_not_found off; keepalive_requests 100000; {servers} }}"
        )
        nginx = subprocess.Popen(["nginx", "-c", config, "-e", f"{scratch}/errors"])
        try:
            while nginx.poll() is None and not Path(scratch, "pid").exists():
                time.sleep(0.02)
            yield {name: f"http://{address}:{port}/" for name, address in addresses.items()}
        finally:
            nginx.terminate()
            nginx.wait()
