import asyncio
import gzip
import time

from aiohttp import web as aioweb

from tests.crawls import wait_until
from tests.name_server import SERVER_FAILURE, name_server
from tests.sites import Reply, page, redirect, tree


def streaming(content_type, chunk, pause, sent):
    async def reply(request):
        response = aioweb.StreamResponse(headers={"Content-Type": content_type})
        await response.prepare(request)
        for _ in range(2000):
            await response.write(chunk)
            sent.append(len(chunk))
            await asyncio.sleep(pause)
        return response

    return reply


def hang_up(request):
    request.transport.abort()
    return Reply()


def test_a_url_past_a_limit_fails_with_its_reason_and_the_crawl_goes_on(web, crawl):
    video = []
    hostile = {
        "/endless": (streaming("text/html", b"word " * 50_000, 0, []), "size limit"),
        "/bomb": (
            Reply(gzip.compress(b" " * 60_000_000), headers={"Content-Encoding": "gzip"}),
            "size limit",
        ),
        "/not-gzip": (Reply("plain", headers={"Content-Encoding": "gzip"}), "decompress"),
        "/deep": ("<div>" * 200_000, "nest"),
        "/links": ("".join(f'<a href="/{number}">x</a>' for number in range(200_000)), "links"),
        "/rude": (hang_up, "connection failed"),
    }
    pages = {path: reply for path, (reply, _) in hostile.items()} | {"/good": page("good")}
    pages["/video"] = streaming("video/mp4", b"0" * 100_000, 0.01, video)
    site = web.host(pages | {"/": page("home", *pages)})
    crawl(site, DOWNLOAD_MAXSIZE=6_000_000, RETRY_TIMES=0)
    for path, (_, words) in hostile.items():
        found = crawl.why(site.url(path))
        assert (path, found.state, words in found.reason) == (path, "failed", True), found.reason
    assert crawl.why(site.url("/good")).state == "indexed"
    assert "video/mp4" in crawl.why(site.url("/video")).reason
    assert site.paths.count("/rude") == 1
    assert sum(video) < 30_000_000


def test_an_answer_that_drips_in_times_out_and_the_crawl_goes_on(web, crawl):
    site = web.host({"*": streaming("text/html", b"x", 0.05, [])})
    seeds = site.url("/1"), site.url("/2")
    crawl(*seeds, DOWNLOAD_TIMEOUT=1, RETRY_TIMES=0, ROBOTSTXT_OBEY=False, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert [(it.state, "timed out" in it.reason) for it in map(crawl.why, seeds)] == [("failed", True)] * 2


def test_no_link_redirect_or_name_leads_to_a_private_address_that_the_user_did_not_name(web, crawl, tmp_path):
    inner = web.host(tree(1), address="127.0.0.1")
    by_name = [
        f"http://{name}:{inner.port}/"
        for name in ("inner.test", "localhost", "2130706433", "[::ffff:127.0.0.1]")
    ]
    (tmp_path / "secret").write_text("secret")
    site = web.host(
        {
            "/": page("home", *by_name, "/hop", "/refresh", "/file"),
            "/hop": redirect(inner.url("/hop")),
            "/refresh": f'<meta http-equiv="refresh" content="0;url={inner.url("/refresh")}">',
            "/file": redirect((tmp_path / "secret").as_uri()),
            "/robots.txt": f"Sitemap: {inner.url('/map.xml')}",
        },
        address="127.0.0.1",
    )
    moved = web.host({"/": redirect(inner.url("/seed"))})
    ruled = web.host(tree(1) | {"/robots.txt": redirect(inner.url("/robots.txt"))})
    with name_server({"inner.test": "127.0.0.1", "named.test": "127.0.0.1"}) as (server, _):
        crawl(f"http://named.test:{site.port}/", moved, ruled, scope="web", WEBMINE_DNS_SERVERS=server)
    assert inner.log == ruled.paths == []
    assert crawl.states["indexed"] == 1
    for url in [*by_name, ruled.url(), *map(inner.url, ("/hop", "/refresh", "/seed"))]:
        assert "private address" in crawl.why(url).reason


def test_the_address_that_was_checked_is_the_one_connected_to(web, crawl):
    allowed = web.host(tree(1), address="127.0.0.21")
    guarded = web.host(tree(1), address="127.0.0.22", port=allowed.port)
    site = web.host({"/": page("home", f"http://fickle.test:{allowed.port}/")})
    answers = iter(["127.0.0.21"])
    with name_server({"fickle.test": lambda: next(answers, "127.0.0.22")}, ttl=0) as (server, _):
        crawl(site, scope="web", WEBMINE_DNS_SERVERS=server, WEBMINE_PRIVATE_HOSTS="127.0.0.21")
    assert allowed.log
    assert guarded.log == []


def test_a_dead_name_costs_the_other_hosts_nothing(web, crawl):
    site = web.host(tree(20), delay=0.1)
    with name_server({"sick.test": SERVER_FAILURE}) as (server, asked):
        seeds = "http://sick.test/", "http://none.test/", site
        process = crawl.start(
            *seeds, WEBMINE_DNS_SERVERS=server, CONCURRENT_REQUESTS=1, CLOSESPIDER_ITEMCOUNT=20
        )
        wait_until(lambda: "sick.test" in asked)
        given_up_at = time.time() + 15  # after five attempts
        assert process.wait(120) == 0
    assert len(site.paths) == 20
    assert site.log[4].started < given_up_at
    assert "DNS" in crawl.why("http://none.test/").reason
