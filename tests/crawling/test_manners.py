"""What a webmaster's log shows of the real crawler."""

import base64
import json
import ssl
import time
from email.utils import formatdate

import pytest
import trustme
from aiohttp import web as aioweb

from tests.name_server import name_server
from tests.sites import Reply, in_turn, page, redirect, tree


def test_robots_retries_and_redirects_all_keep_the_pace(web, crawl):
    plain = web.host(
        {"/": page("home", "/a", "/b"), "/a": page("a"), "/b": in_turn(Reply(status=503), redirect("/a"))}
    )
    strict = web.host(tree(1) | {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 2", type="text/plain")})
    crawl(plain, strict, WEBMINE_PACE="polite", WEBMINE_CONTACT="ops@example.com")
    assert sorted(plain.paths) == ["/", "/a", "/b", "/b"]
    assert min(plain.gaps) >= 1
    assert min(strict.gaps) >= 2
    assert {hit.headers["User-Agent"] for hit in plain.log} == {"webmine/0.1 (+ops@example.com)"}


def test_the_gap_holds_across_a_restart(web, crawl):
    site = web.host(tree(3))
    crawl(site, ROBOTSTXT_OBEY=False, DOWNLOAD_DELAY=5, CLOSESPIDER_PAGECOUNT=1, WEBMINE_INDEX=False)
    crawl(site, ROBOTSTXT_OBEY=False, DOWNLOAD_DELAY=5, CLOSESPIDER_PAGECOUNT=1, WEBMINE_INDEX=False)
    assert site.gaps[0] >= 5


def test_retry_after_rests_that_whole_host_and_a_long_one_ends_the_crawl(web, crawl):
    def by_date(request):
        now = time.time()
        dates = {"Date": now, "Retry-After": now + 3}
        return Reply(status=503, headers={name: formatdate(at, usegmt=True) for name, at in dates.items()})

    dated = iter([by_date, lambda request: page("dated")])
    sites = [
        web.host(
            tree(2) | {"/p/1": in_turn(Reply(status=429, headers={"Retry-After": "3"}), page("counted"))}
        ),
        web.host(tree(2, "b") | {"/p/1": lambda request: next(dated)(request)}),
        web.host(tree(2, "c") | {"/p/1": Reply(status=429, headers={"Retry-After": "3600"})}),
    ]
    crawl(*sites, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert [site.gaps[-1] >= 2.99 for site in sites[:2]] == [True, True]
    assert crawl.states == {"indexed": 5, "pending": 1}
    assert "Retry-After" in crawl.log
    assert "3600 s" in crawl.why(sites[2].url("/p/1")).reason


def test_many_sites_on_one_server_are_not_hit_at_once(web, crawl):
    sites = [web.host(tree(1, number), address="127.0.0.9", delay=0.1) for number in range(12)]
    for site in sites:
        site.holds = lambda: sum(len(it.log) for it in sites) < 4  # so the cap is reached on any machine
    crawl(*sites, WEBMINE_PACE="polite", DOWNLOAD_DELAY=0)
    hits = [hit for site in sites for hit in site.log]
    assert max(sum(other.started <= hit.started < other.ended for other in hits) for hit in hits) == 4


def test_the_product_token_is_webmine_whatever_the_user_agent(web, crawl):
    robots = "User-agent: *\nDisallow: /\n\nUser-agent: webmine\nDisallow: /p/1\n"
    site = web.host(tree(3) | {"/robots.txt": Reply("\ufeff" + robots + "# padding\n" * 200_000)})
    crawl(site, USER_AGENT="Acme/2")
    assert site.paths == ["/", "/p/2"]
    assert {hit.headers["User-Agent"] for hit in site.log} == {"Acme/2"}


def test_directives_and_opt_outs_are_obeyed_and_recorded(web, crawl):
    pages = {
        "/.well-known/tdmrep.json": Reply(json.dumps([{"location": "/paid/", "tdm-reservation": 1}])),
        "/paid/story": page("story"),
        "/noai": '<meta name="robots" content="noai">' + page("art"),
        "/hidden": Reply(page("hidden", "/behind"), headers={"X-Robots-Tag": "noindex"}),
        "/behind": page("behind"),
        "/dead-end": '<meta name="robots" content="nofollow">' + page("end", "/unfollowed"),
        "/claims": '<link rel="canonical" href="/behind">' + page("different"),
    }
    site = web.host(pages | {"/": page("home", "/paid/story", "/noai", "/hidden", "/dead-end", "/claims")})
    signalling = web.host(
        tree(1) | {"/robots.txt": "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /"}
    )
    crawl(site, signalling)
    opt_outs = {row["url"]: row["opt_out"] for row in crawl.export("pages")}
    opted_out = {site.url("/paid/story"), site.url("/noai"), signalling.url()}
    assert {url for url, reservations in opt_outs.items() if reservations} == opted_out
    assert {row["url"] for row in crawl.export("pages", "--skip-opted-out")} == set(opt_outs) - opted_out
    assert site.url("/hidden") not in opt_outs
    assert [crawl.why(site.url(path)).state for path in ("/behind", "/claims")] == ["indexed", "indexed"]
    assert "/unfollowed" not in site.paths


def test_redirects_cookies_and_refreshes_behave_as_in_a_browser(web, crawl):
    outside = web.host(tree(1))
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /closed",
        "/gated": lambda request: page("members") if request.cookies.get("seen") else redirect("/gate"),
        "/gate": redirect("/gated", **{"Set-Cookie": "seen=1"}),
        "/self": lambda request: (
            page("self") if "s" in request.cookies else redirect("/self", **{"Set-Cookie": "s=1"})
        ),
        "/old": '<meta http-equiv="refresh" content="0; url=older">',
        "/older": redirect("/caf\u00e9#top", 308),
        "/caf%C3%A9": page("coffee"),
        "/sneaky": redirect("/closed"),
        "/away": redirect(outside.url()),
    }
    site = web.host(
        pages | {"/": page("home", "/gated", "/self", "/sneaky", "/away") + '<a href="/old">espresso</a>'}
    )
    crawl(site)
    assert [crawl.why(site.url(path)).state for path in ("/gated", "/self")] == ["indexed", "indexed"]
    assert crawl.search("inanchor:espresso").urls == [site.url("/caf%C3%A9")]
    assert "/closed" not in site.paths
    assert outside.log == []


@pytest.mark.parametrize(("switch", "followed"), [("REDIRECT", "/refreshed"), ("METAREFRESH", "/moved")])
def test_a_kind_of_redirect_that_is_switched_off_is_recorded_and_not_followed(web, crawl, switch, followed):
    pages = {"/a": redirect("/moved"), "/b": '<meta http-equiv="refresh" content="0; url=/refreshed">'}
    site = web.host(pages | {"/": page("home", *pages), "*": page("target")})
    crawl(site, **{f"{switch}_ENABLED": False})
    assert sorted(site.paths) == ["/", "/a", "/b", followed]
    assert crawl.states == {"indexed": 2, "redirected": 2}


def test_credentials_go_only_to_their_own_host_and_are_never_written(web, crawl):
    other = web.host(tree(1, "other"))
    basic = web.host({"/": page("home", "/out"), "/out": redirect(other.url())})
    token = web.host(
        {"/": Reply(page("token", "/2"), headers={"Set-Cookie": "id=cookiesecret"}), "/2": page("2")}
    )
    crawl(
        basic.url().replace("//", "//me:basicsecret@"),
        token,
        scope="web",
        WEBMINE_PRIVATE_HOSTS="127.0.0.0/8",
        WEBMINE_CREDENTIALS=json.dumps(
            {token.url(): {"X-Token": "tokensecret", "Cookie": "login=loginsecret"}}
        ),
        DEFAULT_REQUEST_HEADERS=json.dumps({"Private-Pin": "keysecret"}),
        HTTPAUTH_USER="me",
        HTTPAUTH_PASS="stocksecret",
        HTTPAUTH_DOMAIN="wiki.example",
        LOG_LEVEL="DEBUG",
    )
    encoded = base64.b64encode(b"me:basicsecret").decode()
    assert {hit.headers["Authorization"] for hit in basic.log} == {f"Basic {encoded}"}
    last = next(hit.headers for hit in token.log if hit.path == "/2")
    assert (last["X-Token"], last["Private-Pin"]) == ("tokensecret", "keysecret")
    assert last["Cookie"] == "login=loginsecret; id=cookiesecret"
    assert other.paths == ["/"]
    assert not any(
        {"Authorization", "X-Token", "Private-Pin", "Cookie"} & hit.headers.keys() for hit in other.log
    )
    written = (
        b"".join(file.read_bytes() for file in crawl.path.rglob("*") if file.is_file()) + crawl.log.encode()
    )
    assert b"secret" not in written
    assert encoded.encode() not in written


def test_an_untrusted_certificate_fails_and_a_trusted_one_works(web, crawl, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = web.host(tree(2), address="127.0.0.1", tls=context)
    message = crawl.webmine("crawl", site.url(), code=1).stderr
    assert "TLS" in message and "SSLContext" not in message
    assert site.log == []
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert crawl(site).states == {"indexed": 2}


def test_a_proxy_carries_the_crawl_but_not_to_a_private_address(web, crawl, monkeypatch):
    named, unnamed = web.host({}), web.host({})

    def relay(request):
        is_home = request.path == "/"
        return aioweb.Response(
            text=page("home", unnamed.url()), status=200 if is_home else 404, content_type="text/html"
        )

    proxy = web.host({"/": relay})
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "")
    crawl(named, scope="web")
    assert crawl.why(named.url()).state == "indexed"
    assert "private address" in crawl.why(unnamed.url()).reason
    assert named.log == unnamed.log == []
    assert {hit.headers["Host"] for hit in proxy.log} == {named.origin.removeprefix("http://")}


def test_mending_the_cause_and_running_again_finishes_the_crawl(web, crawl):
    def members_only(html):
        return lambda request: html if "Authorization" in request.headers else Reply(status=401)

    site = web.host({path: members_only(html) for path, html in tree(12).items()}, address="127.0.0.1")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    names, seed = {"wiki.test": "127.0.0.1"}, f"http://me:secret@wiki.test:{site.port}/"
    with name_server(names) as (server, _):
        crawl.settings |= {"WEBMINE_DNS_SERVERS": server, "WEBMINE_PATIENCE": 3}
        crawl(seed)
        del site.pages["/robots.txt"]
        assert crawl(seed, CLOSESPIDER_PAGECOUNT=2).states["indexed"] == 2
        assert "Give them again" in crawl().log
        del names["wiki.test"]
        assert "DNS look-up" in crawl(seed).log
        names["wiki.test"] = "127.0.0.1"
        assert crawl(seed).states == {"indexed": 12}


@pytest.mark.parametrize("connections", [1, 8])
def test_a_cookie_gate_is_passed_again_after_a_restart(web, crawl, connections):
    def gated(html):
        def reply(request):
            return (
                html
                if "in" in request.cookies
                else redirect("/gate", **{"Set-Cookie": f"to={request.path}; Path=/"})
            )

        return reply

    def gate(request):
        return Reply("{}", 302, {"Location": request.cookies["to"], "Set-Cookie": "in=1"}, "application/json")

    site = web.host({path: gated(html) for path, html in tree(12).items()} | {"/gate": gate})
    crawl(site, CLOSESPIDER_PAGECOUNT=4, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert crawl(site, CONCURRENT_REQUESTS_PER_DOMAIN=connections).states == {"indexed": 12, "redirected": 1}
