"""Deploy, schedule, cancel and resume on a real scrapyd."""

import pytest

from demo.servers import Scrapyd
from tests.crawls import wait_until
from tests.fleet.conftest import GAP
from tests.redis_server import PASSWORD

# An extension that only says where the code came from.
WITNESS = """
import logging, webmine
class Witness:
    def __init__(self):
        logging.warning("Running %s", webmine.__file__)
"""


def run_cancel_and_resume(scrapyd, chains, workers, settings):
    def schedule():
        seeds = ",".join(site.url() for site in chains.sites)
        given = {"WEBMINE_PACE": "owner", "DOWNLOAD_DELAY": GAP, "EXTENSIONS": '{"witness.Witness": 0}'}
        return [scrapyd.schedule("web", given | settings, seeds=seeds) for _ in range(workers)]

    scrapyd.deploy()
    assert sorted(scrapyd.ask("listspiders", project="webmine")["spiders"]) == ["focused", "refresh", "web"]
    cancelled = schedule()
    wait_until(lambda: all("Spider opened" in scrapyd.log(job) for job in cancelled))
    chains.wait_for_progress()
    for job in cancelled:
        assert scrapyd.tell("cancel", job=job)["prevstate"] == "running"
    wait_until(lambda: all(map(scrapyd.has_finished, cancelled)))
    chains.end()
    resumed = schedule()
    wait_until(lambda: all(map(scrapyd.has_finished, resumed)), 120)
    for jobs, reason in ((cancelled, "shutdown"), (resumed, "finished")):
        for log in map(scrapyd.log, jobs):
            assert f"'finish_reason': '{reason}'" in log and "Traceback" not in log, log
            assert ".egg/webmine/__init__.py" in log
            assert PASSWORD not in log


@pytest.fixture
def witness(tmp_path):
    (tmp_path / "witness.py").write_text(WITNESS)
    return {"PYTHONPATH": str(tmp_path)}


def test_a_single_job_runs_from_the_egg_and_resumes_after_a_cancel(tmp_path, witness, chains, crawl):
    with Scrapyd(tmp_path / "scrapyd", witness) as scrapyd:
        run_cancel_and_resume(scrapyd, chains, 1, {"WEBMINE_DIR": crawl.path})
    chains.check(crawl)
    assert crawl.search("link").total > len(chains.sites)


def test_a_fleet_runs_from_the_egg_and_resumes_after_a_cancel(tmp_path, witness, chains, fleet, redis_server):
    with Scrapyd(tmp_path / "scrapyd", {**witness, "WEBMINE_REDIS_URL": redis_server.url}) as scrapyd:
        run_cancel_and_resume(scrapyd, chains, 2, {})
    assert fleet.store.workers() == []
    fleet.webmine("index")
    chains.check(fleet)
    assert PASSWORD not in (scrapyd.folder / "scrapyd.log").read_text()
