"""Weeks of watching, through the real worker and store on a fake clock."""

import gc
import itertools
import sqlite3
import sys
import time
from contextlib import closing

from tests.freshness.world import HOST, World
from tests.sites import page
from tests.worker.simulation import answer_with
from webmine.frontier.change_rate import DAY

PATHS = [f"/{number}" for number in range(30)]


def site_of(version, lastmod=None):
    """Pages at the version that `version(path, day)` gives; with `lastmod`, a sitemap dates them in days."""

    def stamp(day):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_800_000_000 + day * DAY))

    def site(path, day):
        if path == "/sitemap.xml" and lastmod:
            listed = (
                f"<url><loc>http://{HOST}{it}</loc><lastmod>{stamp(lastmod(it, day))}</lastmod></url>"
                for it in PATHS
            )
            return answer_with(f"<urlset>{''.join(listed)}</urlset>")
        return page(f"{path} {version(path, day)}") if path in PATHS else page("Front", *PATHS)

    return site


def crawled(path, *functions):
    world = World(path, site_of(*functions))
    world.run()
    return world


def test_the_budget_goes_to_pages_that_matter_and_change_and_none_is_left_for_ever(tmp_path):
    world = crawled(tmp_path, lambda path, day: int(day) if path in ("/0", "/1") else 0)
    world.set_importance({"/0": 10, "/2": 10, "/29": 1e-4})
    world.watch(40, budget=6, longest=15 * DAY)
    visits = {path: len(world.days_of(path)) - 1 for path in PATHS}
    assert 0.8 * 6 * 40 < sum(visits.values()) <= 6 * 41
    assert visits["/0"] > 2 * visits["/1"] > 4 * visits["/3"] and visits["/2"] > visits["/3"]
    assert max(b - a for path in PATHS for a, b in itertools.pairwise([*world.days_of(path), 40])) < 17


def test_a_watch_stays_flat_in_memory_and_on_disk(tmp_path):
    world, sizes = crawled(tmp_path, lambda path, day: day if path in PATHS[:3] else 0), []

    def measure():
        world.log.clear()
        if round(world.day) in (12, 36):
            gc.collect()
            with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db:
                sizes.append((sys.getallocatedblocks(), db.execute("PRAGMA page_count").fetchone()[0]))

    world.watch(36, measure)
    (blocks, pages), (later_blocks, later_pages) = sizes
    assert later_blocks - blocks < 500 and later_pages - pages <= 4  # under one object for each of 576 polls


def test_new_robots_rules_reach_pages_that_are_not_due_within_days(tmp_path):
    pages = site_of(lambda path, day: 0)

    def site(path, day):
        if path == "/robots.txt":
            return f"User-agent: *\nDisallow: /{7 if day < 6 else 8}"
        return pages(path, day)

    world = World(tmp_path, site)
    world.run()
    world.watch(4, shortest=20 * DAY, longest=30 * DAY)
    world.watch(5, shortest=20 * DAY, longest=30 * DAY)
    assert [world.entry(f"http://{HOST}/{it}").state for it in (7, 8)] == ["fetched", "excluded"]


def test_dates_without_times_bring_in_each_page_of_a_day_once(tmp_path):
    def midnight(path, day):
        return (1_800_000_000 / DAY + edited_on(path, day)) // 1 - 1_800_000_000 / DAY

    world = crawled(tmp_path, edited_on, midnight)
    world.watch(20)
    for path in PATHS[4:16]:
        edit = edited_on(path, 20)
        assert 1 <= sum(edit <= day < edit + 1 for day in world.days_of(path)) <= 2


def edited_on(path, day):
    """Each page is edited once, on a day of its own."""
    edit = 10.3 + int(path[1:]) / 2
    return edit if day >= edit else -100


def test_a_true_lastmod_brings_changes_in_within_a_day_for_fewer_page_requests(tmp_path):
    dated, undated = crawled(tmp_path / "a", edited_on, edited_on), crawled(tmp_path / "b", edited_on)
    delays, requests = {}, {}
    for world in (dated, undated):
        world.watch(40)
        edits = {path: edited_on(path, 40) for path in PATHS}
        delays[world] = max(
            min(it for it in world.days_of(path) if it >= edit) - edit for path, edit in edits.items()
        )
        requests[world] = sum(len(world.days_of(path)) for path in PATHS)
    assert delays[dated] < 0.5 < 1 < delays[undated]
    assert requests[dated] < requests[undated]


def test_a_lastmod_that_always_says_now_loses_its_credit_and_can_earn_it_back(tmp_path):
    def version(path, day):
        return edited_on(path, day - 5) + 5

    world = crawled(tmp_path, version, lambda path, day: day if day < 10 else version(path, day))
    world.watch(10)
    readings = len(world.days_of("/sitemap.xml"))
    assert readings > 20 and sum(len(world.days_of(path)) for path in PATHS) < 3 * readings + 10 * len(PATHS)
    world.watch(20)
    assert world.entry(f"http://{HOST}/25").lastmod == "dated"
    assert any(0 <= day - version("/25", 30) < 0.5 for day in world.days_of("/25"))
