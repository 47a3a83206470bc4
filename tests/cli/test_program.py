import signal
import subprocess
import sys

import pytest

from tests.crawls import ROOT
from tests.mining.commands import SITE, page

INTERRUPTED = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, of: event == "import" and of[0] == "{}" and signal.raise_signal(signal.SIGINT))
from webmine.cli import main
main()
"""


@pytest.mark.parametrize("library", ["typer", "sqlite3", "scrapy"])
def test_ctrl_c_while_a_library_is_imported_ends_quietly(tmp_path, library):
    command = [sys.executable, "-c", INTERRUPTED.format(library), "crawl", "--dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")


DROPPED = """
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
from webmine.cli import app, main

class Finalised:
    def __del__(self):
        raise KeyboardInterrupt

@app.command()
def work():
    Finalised()
    time.sleep(60)

main()
"""


def test_ctrl_c_during_a_finaliser_still_ends_the_command():
    done = subprocess.run([sys.executable, "-c", DROPPED, "work"], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")


def test_help_and_the_version_answer_to_their_usual_flags(webmine):
    assert "--max-pages" in webmine("crawl", "-h") and "--explain" in webmine("search", "-h")
    version = subprocess.run([sys.executable, "-m", "webmine", "--version"], cwd=ROOT, capture_output=True)
    assert version.stdout.startswith(b"webmine 0.")


@pytest.mark.parametrize("command", [[], ["crawl"]])
def test_help_imports_no_slow_library(command):
    command = [sys.executable, "-X", "importtime", "-m", "webmine", *command, "--help"]
    imported = set(subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr.split())
    assert "typer" in imported and not imported & {"pydantic", "numpy", "scrapy", "polars", "rich"}


def test_a_mistyped_option_points_to_its_commands_help(webmine):
    message = webmine.refusal("crawl", "--pase", "owner")
    assert "--pace" in message and message.endswith("). See `webmine crawl --help`.\n")


@pytest.mark.parametrize("typed", ["/docs/tags.html", "tags.html", f"{SITE}/docs/tgas.html"])
def test_why_offers_the_page_that_a_path_or_a_slip_means(webmine, typed):
    webmine.take(page("/docs/tags.html", "Tags"), page("/docs/branches.html", "Branches"))
    assert "unknown" in webmine("why", typed)
    assert webmine.messages == f"Did you mean {SITE}/docs/tags.html\n"


def test_why_offers_nothing_for_a_url_unlike_any(webmine):
    webmine.take(page("/docs/tags.html", "Tags"))
    assert "unknown" in webmine("why", f"{SITE}/shop/basket")
    assert webmine.messages == ""


def test_an_export_of_nothing_says_so(webmine):
    webmine.take()
    assert webmine("export", "pages") == ""
    assert "no page to export" in webmine.messages
