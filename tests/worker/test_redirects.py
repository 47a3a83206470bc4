import itertools
import random

import pytest
from msgspec import structs

from tests.sites import page
from tests.worker.simulation import Simulation, answer_with
from webmine.folder import Folder
from webmine.store import open_store
from webmine.store.interface import Batch

PATHS = [f"/{number}" for number in range(30)]


class Gated:
    """Until the gate has been visited, pages redirect to it. It leads back to the latest of them."""

    def __init__(self, way_out=None):
        self.is_open, self._way_out = False, way_out

    def __call__(self, path):
        if path == "/gate":
            self.is_open = True
            return answer_with("", 302, location=self._way_out or self._latest)
        if path in PATHS and (self._way_out or not self.is_open):
            self._latest = path
            return answer_with("", 302, location="/gate")
        return page(path, *PATHS)


@pytest.mark.parametrize("pace", ["owner", "polite"])
@pytest.mark.parametrize("seed", range(5))
def test_every_page_that_was_sent_to_a_cookie_gate_is_fetched_also_after_a_restart(tmp_path, pace, seed):
    chance, site = random.Random(seed), Gated()
    world = Simulation(tmp_path, {"a.example": site}, pace, lambda *_: chance.uniform(0.01, 0.2))
    for seeds in (PATHS[:15], PATHS):
        world.run([f"http://a.example{path}" for path in seeds], allow="gate")
        site.is_open = False
    assert {world.entry(f"http://a.example{path}").state for path in PATHS} == {"fetched"}


def test_pages_that_all_lead_to_a_login_are_asked_for_once(tmp_path):
    world = Simulation(tmp_path, {"a.example": Gated(way_out="/login")}, "owner")
    world.run()
    assert sorted(world.paths("a.example")) == sorted(["/", "/gate", "/login", *PATHS])


@pytest.mark.parametrize("way_back", [301, 302])
@pytest.mark.parametrize("link", ["/p", "/p?utm_source=news"])
def test_a_gate_that_never_opens_is_given_up(tmp_path, way_back, link):
    states = itertools.count()

    def site(path):
        if path.startswith("/gate"):
            return answer_with("", way_back, location="/p")
        if path.startswith("/p"):
            return answer_with("", 302, location=f"/gate?state={next(states)}")
        return page("Home", link, "/p")

    world = Simulation(tmp_path, {"a.example": site})
    assert world.run(kill_after=200)
    assert len(world.paths("a.example")) <= 20


def test_a_refresh_passes_a_cookie_gate_and_keeps_what_it_knew_of_the_pages(tmp_path):
    world = Simulation(tmp_path, {"a.example": (site := Gated())}, "owner")
    world.run()
    site.is_open = False
    world.refresh_all()
    assert {world.entry(f"http://a.example{path}").state for path in PATHS} == {"unchanged"}


def test_a_page_that_moves_back_to_a_url_that_redirected_is_fetched_there(tmp_path):
    pages = {"/": page("Home", "/a"), "/a": answer_with("", 301, location="/a/"), "/a/": page("A")}
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    pages |= {"/a": page("A"), "/a/": answer_with("", 301, location="/a")}
    with open_store(Folder(tmp_path)) as store:
        store.commit(Batch(entries=[structs.replace(world.entry("http://a.example/a/"), rank=0.0, due=None)]))
    world.run()
    assert [world.entry(f"http://a.example{path}").state for path in ("/a", "/a/")] == [
        "fetched",
        "redirected",
    ]


@pytest.mark.parametrize(
    ("before", "logins"),
    [
        ({"/": answer_with("", 301, location="/en/"), "/en/": answer_with("", 403)}, ()),
        ({"/": answer_with("", 302, location="/login"), "/login": page("Login")}, ["http://a.example"]),
        ({"/": answer_with("", 302, location="/notice"), "/notice": answer_with("", 403)}, ()),
        ({"/": "<meta name=robots content=noindex,nofollow>"}, ()),
    ],
)
def test_a_seed_that_came_to_nothing_is_tried_again(tmp_path, before, logins):
    pages = dict(before)
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    pages |= {"/en/" if "/en/" in pages else "/": page("Home", "/a"), "/a": page("A")}
    world.run(logins=logins)
    assert "/a" in world.paths("a.example")
    world.log.clear()
    world.run()
    assert world.paths("a.example") == []


@pytest.mark.parametrize(("status", "answer"), [(301, None), (302, answer_with("", 302, location="/notice"))])
def test_a_page_that_many_now_lead_to_is_asked_once_and_outlives_one_bad_answer(tmp_path, status, answer):
    pages = {path: page(path) for path in PATHS} | {"/": page("Home", *PATHS)}
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    pages |= dict.fromkeys(PATHS, answer_with("", status, location="/")) | {"/": answer}
    world.refresh_all()
    assert (world.paths("a.example").count("/"), world.entry("http://a.example/").has_had_content) == (
        1,
        True,
    )
