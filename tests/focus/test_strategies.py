import pytest

from webmine.focus.strategies import STRATEGIES, Source
from webmine.focus.topic import Topic
from webmine.records import Anchor

TOPIC = Topic([["comet"], ["star"]])


def link(text="", path="/x", **around):
    return Anchor(f"http://site.example{path}", text, **around)


def scores(strategy, *links, relevance=0.5, notes=None):
    return list(strategy.scores(Source(relevance, notes or {}, list(links))))


@pytest.mark.parametrize("name", ["best-first", "pagerank", "shark", "infospiders"])
def test_a_link_gains_from_its_page_its_text_and_its_address(name):
    def first(**page):
        return [
            it
            for it, _ in scores(
                STRATEGIES[name](TOPIC), link(), link("comets", "/y"), link(path="/star"), **page
            )
        ]

    plain, by_text, by_address = first()
    assert 0 <= plain < by_text == by_address <= 1
    assert first(relevance=0)[0] < plain


@pytest.mark.parametrize("name", ["best-first", "shark", "infospiders"])
def test_words_around_a_link_count_for_less_than_its_own(name):
    links = link(), link(before="a comet is here"), link("comet")
    plain, surrounded, named = (it for it, _ in scores(STRATEGIES[name](TOPIC), *links))
    assert plain < surrounded < named


def test_shark_search_lets_relevance_fade_through_other_pages():
    shark = STRATEGIES["shark"](TOPIC)
    [(child, notes)] = scores(shark, link(), relevance=1)
    [(grandchild, _)] = scores(shark, link(), relevance=0, notes=notes)
    assert grandchild == pytest.approx(shark.DECAY * child)


def test_pagerank_adds_up_over_the_pages_that_link_to_a_url():
    pagerank = STRATEGIES["pagerank"](TOPIC)
    scores(pagerank, link(path="/popular"), link(path="/a"))
    (popular, _), (other, _) = scores(pagerank, link(path="/popular"), link(path="/b"))
    assert popular > other


def test_infospiders_learns_which_concept_misleads():
    agent = STRATEGIES["infospiders"](TOPIC)
    for _ in range(20):
        (comet, comet_notes), (star, star_notes) = scores(agent, link("comet"), link("star"))
        scores(agent, relevance=1, notes=comet_notes)
        scores(agent, relevance=0, notes=star_notes)
    assert comet > 0.7 > 0.3 > star
