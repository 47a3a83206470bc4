import json

import pytest

from tests.needs import shared
from webmine.content.targets import Targets
from webmine.urls import key_of, resolve


def test_links_resolve_as_in_a_browser():
    for case in json.loads(shared("data/urls.json").read_text()):
        expected = None
        if "href" in case:
            scheme, _, site, path = case["href"].partition("#")[0].split("/", 3)
            expected = f"{scheme}//{site.rpartition('@')[2]}/{path}"
        assert resolve(case["input"], case["base"]) == expected, case
        if case["base"]:
            assert Targets(case["base"]).resolve(case["input"]) == expected, case


@pytest.mark.parametrize("spelling", ["/p?b=2&a=1", "/p?a=1&utm_source=x&b=2", "/p;jsessionid=9?a=1&b=2#top"])
def test_spellings_of_one_url_share_a_key(spelling):
    assert key_of(resolve(spelling, "http://SITE.test:80/")) == "http://site.test/p?a=1&b=2"


@pytest.mark.parametrize("name", ["sid", "SessionID", "session_id"])
def test_the_number_of_a_story_or_a_talk_is_no_session(name):
    assert key_of(f"http://site.test/?{name}=101") != key_of(f"http://site.test/?{name}=102")
