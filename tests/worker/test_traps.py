import calendar
import itertools
import random
import uuid
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.sites import page, prose, tree
from tests.worker.simulation import Simulation
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.pairing import take_over
from webmine.store import open_store

BLURB = prose("blurb", 120)


def number_in(path):
    return int("".join(filter(str.isdigit, path)))


def bare_calendar(path):
    return page("Calendar", f"/cal?m={number_in(path) + 1}", text=f"Month {number_in(path)}. No events.")


def month_grid(path):
    year, month = map(int, path.split("/")[2:4])
    following, previous = divmod(year * 12 + month, 12), divmod(year * 12 + month - 2, 12)
    links = [f"/cal/{year}/{month + 1}" for year, month in (following, previous)]
    return page("Calendar", *links, text=calendar.month(year, month))


def unknown_session(path):
    name = path.partition("?")[0]
    return page(name, *(f"/cal{other}?visit={uuid.uuid4().hex}" for other in "abc"))


def facets(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    options = itertools.product(
        ["colour", "size", "brand", "sort", "fit"], ["one", "two", "three", "four", "five"]
    )
    links = [f"/cal?{urlencode(sorted((chosen | {name: value}).items()))}" for name, value in options]
    products = random.Random(path).sample(range(12), 5)
    return page("Shop", *links, text=" ".join([*chosen.values(), *(prose(it, 12) for it in products)]))


def stamped_calendar(path):
    return bare_calendar(path) + f"<p>Request {uuid.UUID(int=random.Random(path).getrandbits(128))}"


def facets_in_the_path(path):
    words = {"red", "blue", "large", "small", "cotton", "wool", "new", "sale", "men", "women", "kids", "warm"}
    chosen = set(path.split("/")) & words
    return page("Shop", *("/cal/" + "/".join(sorted(chosen | {word})) for word in words), text=BLURB)


def growing_path(path):
    return page(path, "more/")


@pytest.mark.parametrize(
    ("entrance", "trap", "most"),
    [
        ("/cal?m=1", bare_calendar, 30),
        ("/cal/2026/1", month_grid, 70),
        ("/cala?visit=1", unknown_session, 45),
        ("/cal", facets, 500),  # of 7,776; all that the first, fresh listings link to is fetched
        ("/cal?m=1", stamped_calendar, 30),
        ("/cal", facets_in_the_path, 230),
        ("/cal/", growing_path, 5),
    ],
)
def test_a_trap_is_cut_and_reported_and_every_real_page_is_fetched(tmp_path, entrance, trap, most):
    real = tree(60)
    real["/"] += f'<a href="{entrance}">in</a>'
    world = Simulation(
        tmp_path, {"a.example": lambda path: trap(path) if path.startswith("/cal") else real.get(path)}
    )
    assert world.run(kill_after=2000)
    paths = world.paths("a.example")
    assert set(real) <= set(paths)
    assert len(paths) - len(real) <= most
    assert any(entry.cause == "trap" and "trap" in entry.reason for entry in world.entries())


@pytest.mark.parametrize("name", ["sid", "PHPSESSID", "jsessionid", "session_id"])
def test_a_known_session_id_costs_no_extra_fetch(tmp_path, name):
    def site(path):
        return page(
            path.partition("?")[0], *(f"{other}?{name}={uuid.uuid4().hex}" for other in ("/", "/a", "/b"))
        )

    world = Simulation(tmp_path, {"a.example": site})
    world.run()
    assert len(world.paths("a.example")) == 3


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("/story?page={}", prose),
        ("/story?page={}", lambda number: f"{BLURB} {prose(number, 1)}"),
        ("/story?page={}", lambda number: f"Chapter word{number}"),
        ("/story/{}", lambda number: f"Page {number}"),
        (
            "/2026/table?n={}",
            lambda number: " ".join(map(str, random.Random(number).sample(range(9999), 200))),
        ),
    ],
)
def test_a_long_honest_chain_is_crawled_whole(tmp_path, url, text):
    paths = ["/", *map(url.format, range(1, 200))]
    pages = {path: page("Story", *paths[at + 1 : at + 2], text=text(at)) for at, path in enumerate(paths)}
    world = Simulation(tmp_path, {"a.example": pages.get}, "owner")
    world.run()
    assert world.paths("a.example") == paths


def test_all_that_a_real_page_links_to_is_fetched_however_alike(tmp_path):
    hub = page("hub", *(f"/item?id={number}" for number in range(150)))
    world = Simulation(
        tmp_path, {"a.example": lambda path: hub if path == "/" else page("Sold out")}, "owner"
    )
    world.run()
    assert len(world.paths("a.example")) == 151


def test_a_mirror_on_another_host_is_no_trap(tmp_path):
    world = Simulation(tmp_path, dict.fromkeys(("a.example", "b.example"), tree(120).get))
    world.run()
    assert len(world.paths("a.example")) == len(world.paths("b.example")) == 120


@pytest.mark.parametrize("pace", ["polite", "owner"])
@pytest.mark.parametrize("item", ["/photo/{}", "/list?photo={}"])
@pytest.mark.parametrize("label", ['<img src="thumb">', "Issue {}"])
def test_a_listing_with_no_words_of_its_own_lives_on_the_pages_that_it_leads_to(tmp_path, pace, item, label):
    pages = {"/": page("home", "/list?page=0")} | {item.format(number): page(number) for number in range(300)}
    for at in range(60):
        links = (
            f'<a href="{item}">{label}</a> '.format(number, number) for number in range(5 * at, 5 * at + 5)
        )
        pages[f"/list?page={at}"] = f'<a href="/list?page={min(at + 1, 59)}">Next</a> {"".join(links)}'
    world = Simulation(tmp_path, {"a.example": pages.get}, pace)
    world.run()
    assert sorted(world.paths("a.example")) == sorted(pages)


def test_a_new_corpus_gets_the_pages_that_were_fetched_before_a_trap_was_cut(tmp_path):
    world = Simulation(tmp_path, {"a.example": lambda path: bare_calendar(path) if "?" in path else None})
    world.run(["http://a.example/cal?m=1"])
    first = world.paths("a.example")
    with open_store(Folder(tmp_path)) as store, Corpus(Folder(tmp_path)) as corpus:
        take_over(store, corpus)
    assert world.run(["http://a.example/cal?m=1"], kill_after=2000)
    assert len(first) > 10 and sorted(world.paths("a.example")) == sorted(first * 2)


def empty_months(pages):
    def site(path):
        if path in pages or not path.startswith("/cal"):
            return pages.get(path)
        return f"<main>No events.</main><nav><a href=/cal?m={number_in(path) + 1}>Next</a></nav>"

    return site


def test_a_trap_is_cut_also_where_the_site_answers_on_both_http_and_https(tmp_path):
    site = empty_months(
        {"/": page("Home", "/cal?m=1", "/about"), "/about": page("About", "http://a.example/")}
    )
    world = Simulation(tmp_path, {"a.example": site, "a.example:443": site})
    assert world.run(["https://a.example/"], kill_after=200)
    assert 0 < len(world.paths("a.example")) <= 30


def test_a_url_that_was_cut_is_fetched_once_a_real_page_links_to_it(tmp_path):
    pages = {"/": page("Home", "/cal?m=1")}
    world = Simulation(tmp_path, {"a.example": empty_months(pages)})
    world.run()
    (cut,) = [entry.url for entry in world.entries() if entry.cause == "trap"]
    pages |= {"/": page("News", cut), cut.removeprefix("http://a.example"): page("Concert")}
    world.refresh_all()
    assert world.entry(cut).state == "fetched"


def test_copies_under_a_session_id_bring_no_new_urls_to_a_refresh(tmp_path):
    world = Simulation(tmp_path, {"a.example": unknown_session})
    world.run()
    known = len(world.entries())
    world.refresh_all()
    assert len(world.entries()) - known <= 4 * 3 * 4  # the real pages' three links, and those links' own
