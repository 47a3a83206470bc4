"""Someone else's spider, with one line in ADDONS."""

import json
import re
import subprocess
import sys
import textwrap

import pytest

from tests.crawls import ROOT, wait_until
from tests.sites import Reply, in_turn, page, redirect, tree

HEAD = """
import scrapy

class Guest(scrapy.Spider):
    name = "guest"
    custom_settings = {"ADDONS": {"webmine.addon.Webmine": 0}, "WEBMINE_PACE": "owner"}

    async def start(self):
        yield scrapy.Request(self.url)
"""


@pytest.fixture
def command(tmp_path):
    def write(source, site, *settings):
        (tmp_path / "guest.py").write_text(source)
        flags = [part for setting in (f"WEBMINE_DIR={tmp_path}/data", *settings) for part in ("-s", setting)]
        return [
            sys.executable,
            "-m",
            "scrapy",
            "runspider",
            tmp_path / "guest.py",
            "-a",
            f"url={site.url()}",
            *flags,
        ]

    return write


def run(command):
    done = subprocess.run([*command, "-O", "-:jsonl"], cwd="/", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr and "Warning:" not in done.stderr, (
        done.stderr
    )
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def spider(body):
    return HEAD + textwrap.indent(textwrap.dedent(body), "    ")


def test_the_example_in_the_docs_runs_politely_with_its_posts_and_meta(web, command):
    async def search(request):
        return f"<p>{request.method} {await request.text()}"

    site = web.host({"/": page("shop"), "/search": search})
    [source] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/addon.md").read_text(), re.DOTALL)
    items, _ = run(command(source, site))
    assert items == [{"colour": colour, "found": f"POST colour={colour}"} for colour in ("red", "blue")]
    assert [hit.path for hit in site.log] == ["/robots.txt", "/", "/search", "/search"]
    assert min(site.gaps) >= 1


def test_every_kind_of_request_is_made_once_and_at_the_pace(web, command):
    pages = {path: page(path) for path in ("/", "/held", "/inline", "/new", "/closed")}
    pages |= {"/robots.txt": "User-agent: *\nDisallow: /closed", "/old": redirect("/new")}
    site = web.host(pages | {"/flaky": in_turn(Reply(status=503), page("flaky"))})
    source = spider("""
        async def parse(self, response):
            for path in ("/old", "/flaky", "/flaky", "/closed"):
                yield response.follow(path, self.note, errback=self.refused, cb_kwargs={"label": path})
            yield response.follow("/held", self.note, cb_kwargs={"label": ("a", "tuple")})
            yield {"label": (await scrapy.Request(response.urljoin("/inline"))).status}

        def note(self, response, label):
            yield {"label": repr(label)}

        def refused(self, failure):
            yield {"label": str(failure.value)}
    """)
    for _ in range(2):  # a run after a finished one starts afresh
        items, log = run(command(source, site, "DOWNLOAD_DELAY=0.2"))
        labels = {200, "'/old'", "'/flaky'", "('a', 'tuple')", "The site's robots.txt disallows it."}
        assert {item["label"] for item in items} == labels
        assert len(items) == len(labels)
        assert "stays in memory" in log
    assert min(site.gaps) >= 0.2
    assert "/closed" not in site.paths


@pytest.mark.parametrize("baggage", ["'stored'", "('held', 'in memory')"])
def test_a_killed_spider_resumes_without_losing_a_request_or_an_item(web, command, tmp_path, baggage):
    site = web.host(tree(100), delay=0.1)
    source = spider(f"""
        def parse(self, response):
            yield {{"url": response.url}}
            for link in scrapy.linkextractors.LinkExtractor().extract_links(response):
                yield scrapy.Request(link.url, meta={{"text": link.text, "baggage": {baggage}}})
    """).replace("import scrapy", "import scrapy.linkextractors")
    feed = tmp_path / "items.jsonl"
    site.holds = lambda: len(site.paths) > 60  # so it cannot finish before it is killed
    with subprocess.Popen(
        [*command(source, site), "-O", feed], cwd="/", stderr=subprocess.DEVNULL
    ) as process:
        wait_until(site.holds)
        process.kill()
    site.holds = lambda: False
    items, log = run(command(source, site))
    items += map(json.loads, feed.read_text().splitlines())
    assert {item["url"] for item in items} == set(map(site.url, site.pages))
    assert "held" in baggage or ("stays in memory" not in log and len(site.paths) < 145)


def test_a_login_is_never_stored_and_does_not_wait_on_a_resting_host(web, command, tmp_path):
    site = web.host({"/": page("home"), "/login": Reply(status=429, headers={"Retry-After": "3600"})})
    source = spider("""
        def parse(self, response):
            yield response.follow("/login", method="POST", body="password=hunter2", errback=self.refused)

        def refused(self, failure):
            yield {"error": str(failure.value)}
    """)
    [item], _ = run(command(source, site))
    assert "Retry-After" in item["error"]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "data").rglob("*.sqlite*"))
    assert b"/login" not in stored


FILES = """
    def parse(self, response):
        if response.url == self.url:
            yield from (response.follow(f"/page/{number}") for number in range(6))
        else:
            yield {"url": response.url, "file_urls": [f"{response.url}/{name}" for name in "abc"]}
"""


def with_files(tmp_path):
    return 'ITEM_PIPELINES={"scrapy.pipelines.files.FilesPipeline": 1}', f"FILES_STORE={tmp_path}/files"


def test_pages_that_fill_the_engine_still_get_their_files(web, command, tmp_path):
    site = web.host({"*": lambda request: "x" * (300_000 if request.path[-1].isdigit() else 9)})
    items, _ = run(command(spider(FILES), site, "RESPONSE_MAX_ACTIVE_SIZE=500000", *with_files(tmp_path)))
    assert [len(item["files"]) for item in items] == [3] * 6


def test_a_page_whose_files_were_cut_off_by_the_end_of_the_run_comes_again(web, command, tmp_path):
    site = web.host({"*": lambda request: request.path})
    arguments = command(spider(FILES), site, "DOWNLOAD_DELAY=0.05", *with_files(tmp_path))
    site.holds = lambda: len(site.paths) > 5
    with subprocess.Popen(
        [*arguments, "-O", tmp_path / "a.jsonl"], cwd="/", stderr=subprocess.DEVNULL
    ) as first:
        wait_until(site.holds)
        first.terminate()
    site.holds = lambda: False
    items = [*map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()), *run(arguments)[0]]
    assert len({item["url"] for item in items if len(item["files"]) == 3}) == 6


def test_a_run_that_ends_with_a_host_resting_is_resumed_until_that_gains_nothing(web, command):
    site = web.host({"/": page("home"), "/later": Reply(status=429, headers={"Retry-After": "3600"})})
    source = spider("""
        def parse(self, response):
            yield response.follow("/later")
    """)
    for advice in ("The same command resumes", "The next run starts afresh"):
        assert advice in run(command(source, site))[1]
    assert site.paths == ["/", "/later"]


def test_a_spider_s_own_timeout_repeats_nothing(web, command):
    site = web.host({"/": page("home"), "/slow": page("slow")})
    site.holds = lambda: "/slow" in site.paths
    source = spider("""
        async def parse(self, response):
            import asyncio
            slow = self.crawler.engine.download_async(scrapy.Request(response.urljoin("/slow")))
            [outcome] = await asyncio.gather(asyncio.wait_for(slow, 0.5), return_exceptions=True)
            yield {"failed": isinstance(outcome, Exception)}
    """)
    assert run(command(source, site))[0] == [{"failed": True}]


def test_of_two_requests_for_one_url_the_first_stands(web, command):
    source = spider("""
        def parse(self, response):
            for label, priority in (("first", 0), ("urgent", 5), (("in", "memory"), 0)):
                yield response.follow("/a", self.note, priority=priority, cb_kwargs={"label": label})

        def note(self, response, label):
            yield {"label": label}
    """)
    assert run(command(source, web.host({"/": page("home"), "/a": page("a")})))[0] == [{"label": "first"}]


def test_the_shell_works_in_the_project(web):
    shell = [sys.executable, "-m", "scrapy", "shell", web.host(tree(1)).url(), "-c", "response.status"]
    assert subprocess.run(shell, cwd=ROOT, capture_output=True, text=True, timeout=60).stdout.strip() == "200"
