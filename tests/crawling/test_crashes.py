import os
import random
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.crawls import ROOT, is_alive, state_of, wait_until
from tests.sites import Reply, page, tree


def indexer_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(children.read_text)
    pid = int(children.read_text())
    # Until the child has started its own program, its parent waits for it and would share its fate.
    wait_until(lambda: "serve_parent" in Path(f"/proc/{pid}/cmdline").read_text())
    return pid


def freeze(indexer, folder):
    """Between its writes to the store: within one, it would lock the crawl out."""
    with closing(sqlite3.connect(folder.store_file, timeout=0.5, isolation_level=None)) as store:
        while True:
            os.kill(indexer, signal.SIGSTOP)
            wait_until(lambda: state_of(indexer) == "T")
            try:
                return store.execute("BEGIN IMMEDIATE").execute("ROLLBACK")
            except sqlite3.OperationalError:
                os.kill(indexer, signal.SIGCONT)
                time.sleep(0.01)


def stays_the_same(measure, seconds):
    before = measure()
    time.sleep(seconds)
    return measure() == before


def test_kill_9_at_random_moments_loses_no_page(web, crawl):
    site, chance = web.host(tree(300), delay=0.15), random.Random(3)
    for victim in ("crawl", "indexer", "crawl", "crawl"):
        process, until = crawl.start(site), len(site.log) + chance.randint(1, 60)
        wait_until(lambda until=until: len(site.log) >= until)
        indexer = indexer_of(process)
        os.kill(indexer if victim == "indexer" else process.pid, signal.SIGKILL)
        assert process.wait(30) != 0
        wait_until(lambda indexer=indexer: not is_alive(indexer), 10)
        assert victim == "crawl" or "The indexer stopped" in process.log.read_text()
    crawl(site)
    assert crawl.states == {"indexed": 300}
    assert crawl.search("intitle:page").total == 300
    assert len(site.paths) < 300 + 4 * 40


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_aborts_slow_downloads_and_the_same_command_resumes(web, crawl, number):
    site = web.host({"/": page("home", "/slow"), "/slow": Reply(delay=55)})
    process = crawl.start(site)
    wait_until(lambda: "/slow" in site.paths)
    process.send_signal(number)
    process.wait(20)
    assert "Traceback" not in process.log.read_text()
    site.pages["/slow"] = page("slow")
    assert crawl(site).states == {"indexed": 2}
    assert site.paths == ["/", "/slow", "/slow"]


@pytest.mark.parametrize("kilobytes", [16, 300, 900])
def test_a_full_disk_stops_the_crawl_with_a_clear_error_and_loses_nothing(web, crawl, kilobytes):
    def shrink_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024, kilobytes * 1024))

    site = web.host(tree(500))
    run = subprocess.run(
        crawl.command(site), cwd=ROOT, capture_output=True, text=True, preexec_fn=shrink_the_disk
    )
    assert run.returncode == 1
    assert "disk's free space" in run.stderr
    assert "'finish_reason': 'finished'" not in run.stderr
    assert "Traceback" not in run.stderr
    assert crawl(site).states == {"indexed": 500}
    assert crawl.search("intitle:page").total == 500


def test_a_slow_indexer_slows_the_crawl(web, crawl):
    site = web.host(tree(400), delay=0.05)
    process = crawl.start(site, WEBMINE_BACKLOG_MB=0.01)
    freeze(indexer := indexer_of(process), crawl.folder)
    try:
        wait_until(lambda: "backlog" in process.log.read_text().partition("Spider opened")[2])
        wait_until(lambda: stays_the_same(lambda: len(site.paths), seconds=1.5))
        assert len(site.paths) < 400
    finally:
        os.kill(indexer, signal.SIGCONT)
    assert process.wait(120) == 0
    assert crawl.states == {"indexed": 400}


def test_a_lost_index_is_rebuilt_from_the_corpus_with_no_network(web, crawl):
    site = web.host(tree(5))
    asked = len(crawl(site) and site.log)
    for file in crawl.folder.index_dir.iterdir():
        if file.is_file():
            file.write_bytes(b"damaged")
    crawl.webmine("index")
    assert crawl.search("intitle:page").total == 5
    assert len(site.log) == asked
