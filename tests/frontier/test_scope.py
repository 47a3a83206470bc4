import pytest

from webmine.errors import WebmineError
from webmine.frontier.scope import Rule, Scope, matches


def scope_of(seed, **rule):
    return Scope({}, []).with_seeds([seed], Rule(**rule))


def moved(seed, target):
    scope = scope_of(seed)
    scope.add({target: scope.rule_after_move(seed, target)})
    return scope


@pytest.mark.parametrize(
    ("reach", "seed", "inside", "outside"),
    [
        ("host", "https://a.example.com/x", "http://a.example.com/y", "https://b.example.com/"),
        ("host", "http://example.com:81/", "http://example.com:81/y", "http://example.com/"),
        ("prefix", "https://example.com/docs/", "https://example.com/docs", "https://example.com/docs2/"),
        ("prefix", "https://example.com/docs", "https://example.com/docs/a", "https://example.com/blog"),
        ("prefix", "https://example.com/3/index.html", "https://example.com/3/a", "https://example.com/2/"),
        ("prefix", "https://example.com/3.12", "https://example.com/3.12/a", "https://example.com/3.11/"),
        ("domain", "https://www.example.co.uk/", "https://b.example.co.uk/", "https://other.co.uk/"),
        ("domain", "https://one.github.io/", "https://one.github.io/a", "https://two.github.io/"),
    ],
)
def test_each_scope_takes_in_its_area_and_no_more(reach, seed, inside, outside):
    scope = scope_of(seed, reach=reach)
    assert not scope.refusal(inside, 1)
    assert "scope" in scope.refusal(outside, 1)


def test_each_of_a_hosts_prefixes_has_its_own_filters():
    scope = Scope({"http://h/a/": Rule("prefix", deny="x"), "http://h/a/deep/": Rule("prefix")}, [])
    inside = [
        path for path in ("a", "a/x", "a/deep/x", "a/deepx", "b/") if not scope.refusal(f"http://h/{path}", 1)
    ]
    assert inside == ["a", "a/deep/x"]


def test_a_seed_need_not_match_its_own_allow_pattern():
    scope = scope_of("https://example.com/", allow="/docs/")
    assert not scope.refusal("https://example.com/", 0)
    assert "allow" in scope.refusal("https://example.com/blog", 1)


def test_a_new_site_leaves_the_filters_of_the_first_as_they_are():
    scope = scope_of("https://a.example/", deny="/x").with_seeds(["https://b.example/"], Rule())
    assert scope.refusal("https://a.example/x", 1)
    assert not scope.refusal("https://b.example/x", 1)


def test_a_seeds_new_filters_reach_where_it_redirected():
    scope = moved("http://example.com/", "https://www.example.com/")
    scope = Scope.decode(scope.encode()).with_seeds(["http://example.com/"], Rule(deny="/x"))
    assert not scope.refusal("https://www.example.com/y", 1)
    assert "deny" in scope.refusal("https://www.example.com/x", 1)


@pytest.mark.parametrize(
    ("target", "host", "is_named"),
    [
        ("https://www.wiki.example/", "www.wiki.example:443", True),
        ("https://wiki.example:8443/", "wiki.example:8443", True),
        ("http://wiki.example:6379/", "wiki.example:6379", False),
        ("http://127.0.0.1/", "127.0.0.1:80", False),
    ],
)
def test_a_seed_lends_its_leave_to_be_private_only_to_its_own_site(target, host, is_named):
    assert moved("http://wiki.example/", target).names(host) == is_named


def test_a_broken_pattern_is_named():
    with pytest.raises(WebmineError, match=r"deny pattern \*\.pdf"):
        Rule(deny="*.pdf").check()


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("http://h/p/1", "http://h/p/1/notes", "http://h/p/10"),
        ("http://h/p/3?b=1&a=2#top", "http://h/p/3?a=2&b=1", "http://h/p/3"),
        ("http://h/c++(old", "http://h/c++(old", "http://h/c"),
        ("/p/3?", "http://h/p/3?x", "http://h/p/4"),
        (r"/p/\d+$", "http://h/p/33", "http://h/p/3x"),
        ("http://h/hr/.*", "http://h/hr/pay", "http://h/pay"),
    ],
)
def test_a_pattern_to_forget_takes_no_more_than_was_meant(pattern, inside, outside):
    assert matches(pattern, inside)
    assert not matches(pattern, outside)


def test_sitemaps_are_read_outside_a_prefix_but_not_under_a_depth_limit():
    assert not scope_of("http://h/docs/", reach="prefix").refusal("http://h/sitemap.xml", 0, filtered=False)
    assert "depth" in scope_of("http://h/", depth=1).refusal("http://h/sitemap.xml", 0, filtered=False)
