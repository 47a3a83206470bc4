"""What a crawl tells a person who has not read the manual."""

import subprocess
import sys
from itertools import islice

from tests.redis_server import redis_server  # noqa: F401
from tests.sites import page


def test_each_step_of_a_crawl_names_the_next(web, crawl):
    site = web.host({"/": page("home", "/a", "/lost"), "/a": page("alpha")})
    crawl(site, CLOSESPIDER_PAGECOUNT=1, WEBMINE_INDEX=False)
    status = crawl.webmine("status").stdout
    assert "`webmine crawl` resumes" in status and "`webmine index`" in status and "partitions" not in status
    assert "lists the broken links" in crawl.webmine("crawl", "--pace", "owner").stderr
    assert "webmine" not in crawl.webmine("status").stdout
    assert "with --all it visits them now" in crawl.webmine("refresh").stderr


def test_a_worker_without_seeds_says_what_it_waits_for(tmp_path, redis_server):  # noqa: F811
    command = [
        sys.executable,
        "-m",
        "webmine",
        "crawl",
        "--dir",
        tmp_path,
        "-s",
        f"REDIS_URL={redis_server.url}",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker:
        try:
            # On a slow machine, a line of progress may come first.
            assert any("Waiting for seeds" in line for line in islice(worker.stderr, 2))
        finally:
            worker.kill()
