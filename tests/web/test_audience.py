import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.crawls import is_alive, wait_until
from tests.web.visitors import Visitor, serving
from webmine.web import inspecting, searching
from webmine.web.audience import Audience


@contextmanager
def command(crawl, *options, stop=signal.SIGINT):
    arguments = [sys.executable, "-Pm", "webmine", "serve", "--port", "0", "--dir", crawl.path, *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            origin = re.findall(r"http://[^/]+", process.stderr.readline())[0]
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            yield Visitor(origin)
        finally:
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # Ctrl-C reaches them all
        assert process.stderr.read() == ""
    assert children
    wait_until(lambda: not any(map(is_alive, children)))  # no search process outlives the server


def test_the_command_listens_on_loopback_and_stops_quietly(garden):
    with command(garden.crawl) as visitor:
        assert visitor.origin.startswith("http://127.0.0.1:")
        assert visitor.get("/dashboard").status == 200
        taken = garden.crawl.webmine("serve", "--port", visitor.origin.rpartition(":")[2], code=1)
    assert re.fullmatch(
        r"Cannot listen .* already in use\. Choose another --port or --host\.\n", taken.stderr
    )


def test_python_files_in_the_working_folder_are_not_run(garden, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with command(garden.crawl) as visitor:
        assert visitor.get("/api/search?q=hemlock").status == 200


def test_listening_elsewhere_serves_only_search(garden):
    with command(garden.crawl, "--host", "127.0.9.9", stop=signal.SIGTERM) as visitor:
        results = visitor.get("/", q="roses", copies=1)
        assert results.all(".hit") and visitor.get("/api/search", q="roses").json()["total"]
        assert {link.partition("?")[0] for link in results.links("a")} == {"/", "/go", "#main"}
        assert {visitor.get(route.path).status for route in inspecting.router.routes} == {404}
        assert set(visitor.get("/api/openapi.json").json()["paths"]) == {"/api/search", "/api/complete"}


def test_the_search_processes_end_with_a_killed_server(garden):
    with command(garden.crawl, "--processes", "1", stop=signal.SIGKILL) as visitor:
        assert visitor.get("/api/search", q="hemlock").json()["total"] == 1


def test_a_folder_without_a_crawl_is_refused(crawl):
    for name in ("serve", "report"):
        assert "No crawl in" in crawl.webmine(name, code=1).stderr


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST.", "127.0.0.1", "[::1]:80"])
def test_this_machine_s_names_are_answered(visitor, host):
    assert visitor.get("/", headers={"Host": host}).status == 200


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "127.0.0.1@other.test", "10.1.2.3", ""]
)
def test_another_name_is_refused(visitor, host):
    answer = visitor.get("/api/search", q="roses", headers={"Host": host})
    assert answer.status == 400 and "--allow-host" in answer.text


def test_a_server_for_others_goes_by_its_addresses_and_the_names_it_was_given():
    audience = Audience.of("0.0.0.0", ["Search.Example.org:443"])
    assert all(map(audience.admits, ["search.example.org", "192.0.2.1:8000", "[2001:db8::1]"]))
    assert not audience.admits("example.org")
    assert not audience.is_owner
    assert not Audience.of("127.0.0.1", ["search.example.org"]).is_owner


def test_headers_without_end_are_refused(visitor):
    host, port = visitor.origin.removeprefix("http://").split(":")
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX: ".ljust(64 * 1024 + 1, b"x"))
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_nothing_can_be_changed_or_started(garden):
    def files():
        return {it.name: it.read_bytes() for it in (folder.corpus_file, folder.store_file)}

    folder, requests = garden.crawl.folder, len(garden.home.log)
    before = files()
    with serving(folder) as visitor:
        for route in (*searching.router.routes, *inspecting.router.routes):
            assert {visitor.get(route.path, method=it).status for it in ("POST", "PUT", "DELETE")} == {405}
            visitor.get(route.path, q="roses", url=garden.home.url("/new"), state="indexed")
        visitor.report()
    assert files() == before and len(garden.home.log) == requests


@pytest.mark.parametrize("path", ["/", "/api/search?q=roses", "/absent", "/static/../app.py", "/docs"])
def test_every_answer_forbids_foreign_and_inline_scripts(visitor, path):
    answer = visitor.get(path)
    assert "default-src 'none'; script-src 'self';" in answer.headers["Content-Security-Policy"]
    assert answer.status == (200 if path in ("/", "/api/search?q=roses") else 404)


def test_the_docs_name_every_part_of_the_api(visitor):
    docs = (Path(__file__).parents[2] / "docs" / "web.md").read_text()
    for path, methods in visitor.get("/api/openapi.json").json()["paths"].items():
        for name in (path, *(parameter["name"] for parameter in methods["get"].get("parameters", ()))):
            assert f"`{name}`" in docs
