import itertools
import random
from datetime import time

import pytest

from tests.sites import in_turn, page, tree
from tests.worker.simulation import Simulation, answer_with
from webmine.frontier.pace import PACES, Hours


def gaps(fetches):
    return [later.started - earlier.ended for earlier, later in itertools.pairwise(fetches)]


def unruly_site(host, hosts, chance, delay):
    """A tree with redirects, passing errors, links to other hosts, and perhaps a robots.txt that moved."""
    pages = tree(chance.randint(1, 25), host)
    pages["/"] += f'<a href="/moved">x</a> <a href="http://{chance.choice(hosts)}/moved">y</a>'
    replies = {
        path: in_turn(*[answer_with("", 503)] * (chance.random() < 0.1), html) for path, html in pages.items()
    }
    replies["/moved"] = in_turn(answer_with("", 301, location="/"))
    replies["/robots.txt"] = replies["/rules"] = in_turn(f"User-agent: *\nCrawl-delay: {delay}")
    if not delay and chance.random() < 0.5:
        replies["/robots.txt"] = in_turn(answer_with("", 301, location=f"http://{chance.choice(hosts)}/none"))
    return set(pages), lambda path: replies[path](None) if path in replies else None


@pytest.mark.parametrize("seed", range(25))
def test_no_gap_is_short_and_no_page_is_lost_whenever_the_crawl_is_killed(tmp_path, seed):
    chance = random.Random(seed)
    hosts = [f"h{number}.example" for number in range(chance.randint(1, 8))]
    delays = {host: chance.choice([0, 0, 3]) for host in hosts}
    built = {host: unruly_site(host, hosts, chance, delays[host]) for host in hosts}
    pace = chance.choice(["polite", "gentle"])
    sites = {host: site for host, (_, site) in built.items()}
    world = Simulation(
        tmp_path, sites, pace, lambda *_: chance.uniform(0.01, 0.15), most_hosts=chance.choice([3, 100])
    )
    kills = 0
    while not world.run(kill_after=chance.uniform(0, 40) * PACES[pace].least) or any(
        it.pending for it in world.entries()
    ):
        kills += 1
        world.now += 1
    fetched = {entry.url for entry in world.entries() if entry.state == "fetched"}
    for host, (paths, _) in built.items():
        assert {f"http://{host}{path}" for path in paths} <= fetched
        assert min(gaps(world.log[host])) >= PACES[pace].least - 1e-6
        after_rules = list(itertools.dropwhile(lambda fetch: fetch.path != "/", world.log[host]))
        assert min(gaps(after_rules)) >= delays[host] - 1e-6
        assert len([path for path in world.paths(host) if path in paths]) <= 1.5 * len(paths) + 1 + kills


def test_a_slow_host_with_a_long_queue_does_not_hold_up_a_fast_one(tmp_path):
    hub = {"/": page("hub", *(f"/{number}" for number in range(3000)))}
    sites = {"slow.example": lambda path: hub.get(path, page(path)), "fast.example": tree(50).get}
    world = Simulation(tmp_path, sites, seconds=lambda host, _: 3 if host == "slow.example" else 0.01)
    world.run(kill_after=54)
    assert len(world.paths("fast.example")) == 50
    assert min(gaps(world.log["slow.example"])) >= 15


def test_more_seeds_than_a_worker_holds_take_turns(tmp_path):
    world = Simulation(tmp_path, {f"h{it}.example": tree(3, it).get for it in range(20)}, most_hosts=4)
    assert world.run(kill_after=120)
    assert [len(world.paths(host)) for host in world.sites] == [3] * 20


def test_the_owners_pace_uses_eight_connections_and_no_more(tmp_path):
    world = Simulation(tmp_path, {"a.example": tree(200).get}, "owner")
    world.run()
    log = world.log["a.example"]
    assert max(sum(other.started <= fetch.started < other.ended for other in log) for fetch in log) == 8


def test_retry_after_outlasts_the_run_and_spares_other_hosts(tmp_path):
    busy = in_turn(answer_with("", 429, retry_after="3600"), page("home"))
    world = Simulation(
        tmp_path, {"a.example": lambda path: busy(None) if path == "/" else None, "b.example": tree(9).get}
    )
    began = world.now
    assert world.run() and world.run()
    assert world.now - began < 30
    assert (world.paths("a.example"), len(world.paths("b.example"))) == (["/"], 9)
    world.now += 3600
    world.run()
    assert world.entry("http://a.example/").state == "fetched"


@pytest.mark.parametrize("status", [429, 500, 503])
def test_nothing_is_fetched_until_robots_txt_can_be_read(tmp_path, status):
    pages = tree(3) | {"/robots.txt": answer_with("", status)}
    world = Simulation(tmp_path, {"a.example": pages.get})
    assert world.run()
    assert {fetch.path for fetch in world.log["a.example"]} == {"/robots.txt"}
    assert [round(gap) for gap in gaps(world.log["a.example"])] == [1, 2, 4, 8]
    del pages["/robots.txt"]
    world.run()
    assert len(world.paths("a.example")) == 3


def test_robots_txt_is_kept_across_runs_for_a_day_and_no_longer(tmp_path):
    world = Simulation(tmp_path, {"a.example": tree(40).get})
    asked = []
    for idle in (0, 80_000, 7000):
        world.now += idle
        world.run(kill_after=8)
        asked.append(sum(fetch.path == "/robots.txt" for fetch in world.log["a.example"]))
    assert asked == [1, 1, 2]


@pytest.mark.parametrize(("hops", "fetched"), [(5, []), (6, ["/"])])
def test_robots_txt_is_followed_through_five_redirects(tmp_path, hops, fetched):
    paths = ["/robots.txt", *(f"/r{hop}" for hop in range(hops))]
    pages = {here: answer_with("", 302, location=there) for here, there in itertools.pairwise(paths)}
    pages |= {paths[-1]: "User-agent: *\nDisallow: /", "/": page("home")}
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    assert [path for path in world.paths("a.example") if path not in paths] == fetched


def test_a_crawl_delay_longer_than_our_patience_gets_one_request_a_run(tmp_path):
    world = Simulation(
        tmp_path, {"a.example": (tree(2) | {"/robots.txt": "User-agent: *\nCrawl-delay: 120"}).get}
    )
    for _ in range(4):
        assert world.run()
        world.now += 100
    assert world.paths("a.example") == ["/", "/p/1"]
    assert min(gaps(world.log["a.example"])) >= 120


@pytest.mark.parametrize("whose", ["site", "user"])
def test_pages_wait_for_their_hours(tmp_path, whose):
    pages = tree(2) | ({"/robots.txt": "User-agent: *\nVisit-time: 1000-1100"} if whose == "site" else {})
    world = Simulation(
        tmp_path, {"a.example": pages.get}, hours=Hours(time(10), time(11)) if whose == "user" else None
    )
    assert world.now % 86400 == 8 * 3600
    assert world.run()
    assert world.paths("a.example") == []
    world.now += 2 * 3600
    world.run()
    assert world.paths("a.example") == ["/", "/p/1"]


def test_depth_is_the_shortest_way_even_when_that_way_is_slow(tmp_path):
    links = {"/": ["/slow", "/a"], "/slow": ["/x"], "/a": ["/b"], "/b": ["/x"], "/x": ["/y"], "/y": ["/z"]}
    site = {path: page(path, *targets) for path, targets in links.items()}
    world = Simulation(
        tmp_path, {"a.example": site.get}, "owner", lambda _, path: 1.9 if path == "/slow" else 0.01
    )
    world.run(depth=3)
    assert sorted(world.paths("a.example")) == sorted(links)


def test_a_run_of_broken_pages_does_not_stall_a_sound_site(tmp_path):
    broken = dict.fromkeys((f"/broken/{number}" for number in range(12)), answer_with("", 500))
    pages = {"/": page("home", *broken, "/good"), "/good": page("good"), **broken}
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    assert world.entry("http://a.example/good").state == "fetched"
    assert {world.entry(f"http://a.example{path}").state for path in broken} == {"failed"}


def test_a_host_that_fails_as_a_whole_is_left_alone_with_its_urls_pending(tmp_path):
    home = in_turn(page("home", *(f"/{number}" for number in range(50))), answer_with("", 500))
    world = Simulation(tmp_path, {"a.example": lambda path: None if "." in path else home(None)})
    world.run()
    assert len(world.paths("a.example")) == 8
    assert sum(entry.pending for entry in world.entries()) == 50


def test_a_seed_that_was_a_known_page_starts_its_own_depth(tmp_path):
    world = Simulation(tmp_path, {"a.example": tree(13).get})
    world.run(depth=1)
    world.run(["http://a.example/p/1"], depth=1)
    assert set(world.paths("a.example")) == {"/", *(f"/p/{number}" for number in range(1, 7))}
