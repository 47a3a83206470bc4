import subprocess
import sys

import pytest

from tests.crawls import Crawl, wait_until
from tests.redis_server import PASSWORD, redis_server  # noqa: F401
from tests.sites import page
from webmine.store import open_store

GAP = 0.1
# Only for workers whose lease must run out: a busy machine can miss it, and pages are then fetched twice.
SHORT_LEASE = {"WEBMINE_LEASE": 4}


class Fleet(Crawl):
    """Workers are real processes, at a pace of one connection and a short gap."""

    def __init__(self, path, url):
        super().__init__(path, REDIS_URL=url, DOWNLOAD_DELAY=GAP)
        self.store = open_store(self.folder)

    def follow(self):
        flags = ["--dir", str(self.path), "-s", f"REDIS_URL={self.settings['REDIS_URL']}"]
        self._processes.append(
            subprocess.Popen([sys.executable, "-m", "webmine", "index", "--follow", *flags])
        )
        return self._processes[-1]

    def start_together(self, sites, count, **options):
        """The sites hold their answers until the last worker has joined, however slowly it starts."""
        have_joined = False
        for site in sites:
            site.holds = lambda: not have_joined
        workers = [self.start(**options) for _ in range(count)]
        wait_until(lambda: sum(worker.partitions > 0 for worker in self.store.workers()) == count)
        have_joined = True
        return workers

    def wait_for_shares(self, *shares):
        wait_until(lambda: sorted(worker.partitions for worker in self.store.workers()) == sorted(shares))

    def wait_for_the_end(self, *workers):
        for worker in workers:
            code, log = worker.wait(120), worker.log.read_text()
            assert code == 0 and "'finish_reason': 'finished'" in log, log
            assert "Traceback" not in log and PASSWORD not in log, log
        self.webmine("index")


class Chains:
    """Sites whose every page leads to one more, until `end`. So a test decides how long a crawl lasts."""

    def __init__(self, web, count):
        self._is_endless, self._made = True, {}
        self.sites = [web.host({"*": self._page}, delay=0.02) for _ in range(count)]

    def _page(self, request):
        url, following = str(request.url), f"/{int(request.path[1:] or 0) + 1}"
        return self._made.setdefault(url, page(url, following) if self._is_endless else page(url))

    def wait_for_progress(self, pages=2):
        """On every site."""
        before = [len(set(site.paths)) for site in self.sites]
        wait_until(
            lambda: all(len(set(it.paths)) >= old + pages for it, old in zip(self.sites, before, strict=True))
        )

    def end(self):
        self._is_endless = False

    @property
    def requests(self):
        return sum(len(site.log) for site in self.sites)

    def check(self, crawl):
        """Every page that was linked to is indexed, and no site was hurried."""
        last_pages = sum("<a " not in body for body in self._made.values())
        assert (last_pages, crawl.states) == (len(self.sites), {"indexed": len(self._made)})
        assert min(gap for site in self.sites for gap in site.gaps) >= GAP - 0.005


@pytest.fixture
def fleet(tmp_path, redis_server):  # noqa: F811
    workers = Fleet(tmp_path / "fleet", redis_server.url)
    yield workers
    workers.close()
    workers.store.close()


@pytest.fixture
def chains(web):
    return Chains(web, 8)
