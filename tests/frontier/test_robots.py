import json

import pytest

from tests.needs import shared
from webmine.frontier.entries import RobotsRecord
from webmine.frontier.robots import SIZE_LIMIT, RobotsRules, robots_text


def rules(body, agent="webmine"):
    return RobotsRules(
        RobotsRecord(0, robots_text(body if isinstance(body, bytes) else body.encode())), agent
    )


def test_every_standard_case_of_googles_suite_holds():
    cases = json.loads(shared("data/robots.json").read_text())
    overruled_by_the_rfc = {110, 112, 113}
    wrong = {
        number
        for number, case in enumerate(cases)
        if case["standard"]
        and rules(bytes.fromhex(case.get("robots_hex", "")) or case["robots"], case["agent"]).allows(
            case["url"]
        )
        != case["allowed"]
    }
    assert wrong == overruled_by_the_rfc


@pytest.mark.parametrize("name", ["webmine", "WebMine", "webmine/1.0", "webmine (see the wiki)"])
def test_only_the_group_that_names_us_counts(name):
    assert rules(f"User-agent: *\nDisallow: /\n\nUser-agent: {name}\nAllow: /\n").allows("http://a/x")


@pytest.mark.parametrize("name", ["web", "mine", "w", "webminer", "webmine-images"])
def test_a_group_for_a_similar_name_is_not_ours(name):
    assert not rules(f"User-agent: *\nDisallow: /\n\nUser-agent: {name}\nAllow: /\n").allows("http://a/x")


def test_rules_up_to_the_size_limit_count_and_a_cut_rule_does_not():
    head = b"User-agent: *\nDisallow: /\nAllow: /open\n"
    padding = b"#" * (SIZE_LIMIT - len(head) - len(b"\nAllow: /"))
    found = rules(head + padding + b"\nAllow: /only-this\n")
    assert found.allows("http://a/open")
    assert not found.allows("http://a/other")


def test_the_slower_of_crawl_delay_and_request_rate_is_the_delay():
    assert rules("User-agent: *\nCrawl-delay: 2\nRequest-rate: 10/1m").crawl_delay == 6
    assert rules("User-agent: *\nCrawl-delay: 7.5\nRequest-rate: 10/1m").crawl_delay == 7.5
    assert rules("User-agent: *\nCrawl-delay: inf").crawl_delay == 0


def test_rules_are_fresh_for_a_day():
    assert rules("").is_fresh(86399)
    assert not rules("").is_fresh(86400)


def test_figures_count_however_they_are_spelled():
    found = rules("User-agent: *\nCrawl-delay: 10s\nVisit-time: 06:00-24:00")
    assert (found.crawl_delay, str(found.hours)) == (10, "06:00-00:00 UTC")
