"""`make fleet`: Redis, scrapyd, two workers and the indexer crawl the sample site, on loopback."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from demo.sample_site import sample_site
from demo.servers import RedisServer, Scrapyd
from demo.tour import DATA, run
from webmine.folder import Folder
from webmine.store import open_store

CRAWL = DATA / "fleet"


def main() -> None:
    if not shutil.which("redis-server"):
        sys.exit("The fleet needs Redis 7 or later: apt-get install redis-server")
    shutil.rmtree(CRAWL, ignore_errors=True)  # the site's port is new each time
    with ExitStack() as running:
        scratch = Path(running.enter_context(TemporaryDirectory()))
        url = running.enter_context(sample_site())
        redis = running.enter_context(RedisServer(scratch / "redis"))
        os.environ["WEBMINE_REDIS_URL"] = redis.url
        scrapyd = running.enter_context(Scrapyd(scratch / "scrapyd", {}))
        print(f"Redis is at {redis.url} and scrapyd at {scrapyd.url}\n\n$ scrapyd-deploy", flush=True)
        scrapyd.deploy()
        with indexer():
            jobs = schedule_two_workers(scrapyd)
            run("webmine", "status", "--dir", CRAWL)
            print(f"\n$ redis-cli LPUSH webmine:start_urls {url}", flush=True)
            redis.client.lpush("webmine:start_urls", url)
            while not all(map(scrapyd.has_finished, jobs)):
                time.sleep(0.2)
        run("webmine", "status", "--dir", CRAWL)
        run("webmine", "search", "wild yeast", "--limit", 3, "--dir", CRAWL)
    print(f"\nEverything has stopped. The pages are in {CRAWL}; docs/fleet.md goes on to several machines.")


def schedule_two_workers(scrapyd: Scrapyd) -> list[str]:
    """Returns once they have shared out the partitions."""
    command = (
        f"curl {scrapyd.url}schedule.json -d project=webmine -d spider=web -d setting=WEBMINE_PACE=owner"
    )
    print(f"\n$ {command}  # twice", flush=True)
    jobs = [scrapyd.schedule("web", {"WEBMINE_PACE": "owner"}) for _ in range(2)]
    with open_store(Folder(CRAWL)) as store:
        while [worker.partitions for worker in store.workers()] != [32, 32]:
            if stopped := next(filter(scrapyd.has_finished, jobs), None):
                sys.exit(f"A worker stopped:\n{scrapyd.log(stopped)}")
            time.sleep(0.2)
    return jobs


@contextmanager
def indexer() -> Iterator[None]:
    command = ["webmine", "index", "--follow", "--dir", str(CRAWL)]
    print(f"\n$ {' '.join(command)} &", flush=True)
    with subprocess.Popen([sys.executable, "-m", *command]) as process:
        try:
            yield
        finally:
            process.terminate()  # it catches up, then ends


if __name__ == "__main__":
    main()
