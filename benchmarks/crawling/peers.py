"""The peers, each written as its own documentation shows: python -m benchmarks.crawling.peers NAME FILE

FILE has one URL a line. Each prints how many pages it fetched.
"""

import asyncio
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urlsplit

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

TEXT = "//body//text()[not(ancestor::script or ancestor::style)]"


class Floor(scrapy.Spider):
    """Given every URL, it does nothing with them."""

    name = "floor"

    def parse(self, response: Response) -> None:
        pass


class Plain(CrawlSpider):
    name = "plain"
    rules = (Rule(LinkExtractor(), "parse_page", follow=True),)

    def parse_page(self, response: Response) -> Iterator[dict[str, Any]]:
        if isinstance(response, HtmlResponse):
            yield self.item_of(response)

    def item_of(self, response: HtmlResponse) -> dict[str, Any]:
        title, text = response.css("title::text").get(""), " ".join(response.xpath(TEXT).getall())
        return {"url": response.url, "title": title, "text": text}


class Stack(Plain):
    name = "stack"
    custom_settings = {"ITEM_PIPELINES": {"__main__.StockPipeline": 1}}  # noqa: RUF012

    def item_of(self, response: HtmlResponse) -> dict[str, Any]:
        anchors = [
            (urldefrag(response.urljoin(link.attrib["href"])).url, link.xpath("string()").get(""))
            for link in response.css("a[href]")
        ]
        return {**super().item_of(response), "anchors": anchors}


class StockPipeline:
    """datasketch for duplicates, then Whoosh once every anchor is known."""

    def open_spider(self) -> None:
        from datasketch import MinHashLSH

        self.lsh = MinHashLSH(threshold=0.9, num_perm=200)
        self.pages: list[dict[str, Any]] = []
        self.anchors: dict[str, list[str]] = defaultdict(list)

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        from datasketch import MinHash

        words, minhash = re.findall(r"\w+", item["text"].lower()), MinHash(num_perm=200)
        minhash.update_batch({" ".join(words[at : at + 5]).encode() for at in range(len(words) - 4)})
        for target, text in item.pop("anchors"):
            self.anchors[target].append(text)
        if not self.lsh.query(minhash):
            self.lsh.insert(item["url"], minhash)
            self.pages.append(item)
        return item

    def close_spider(self) -> None:
        from whoosh import fields, index

        schema = fields.Schema(
            url=fields.ID(stored=True),
            title=fields.TEXT(stored=True),
            text=fields.TEXT(stored=True),
            anchors=fields.TEXT,
        )
        with index.create_in(".", schema).writer() as writer:
            for page in self.pages:
                writer.add_document(**page, anchors=" ".join(self.anchors[page["url"]]))


def run_scrapy(spider: type[scrapy.Spider], urls: list[str]) -> int:
    process = AsyncCrawlerProcess(
        {"LOG_LEVEL": "CRITICAL", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    )
    crawler = process.create_crawler(spider)
    process.crawl(
        crawler, start_urls=urls, allowed_domains=sorted({urlsplit(url).hostname or "" for url in urls})
    )
    process.start()
    return crawler.stats.get_value("downloader/response_status_count/200")


async def run_crawlee(urls: list[str]) -> int:
    import logging

    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
    from crawlee.storage_clients import MemoryStorageClient

    logging.disable(logging.CRITICAL)
    concurrency = ConcurrencySettings(min_concurrency=16, desired_concurrency=16, max_concurrency=16)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(), concurrency_settings=concurrency, max_request_retries=0
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        title, text = (
            context.selector.css("title::text").get(),
            " ".join(context.selector.xpath(TEXT).getall()),
        )
        await context.push_data({"url": context.request.url, "title": title, "text": text})
        await context.enqueue_links(strategy="same-origin")

    return (await crawler.run(urls)).requests_finished


if __name__ == "__main__":
    peer, start_urls = sys.argv[1], Path(sys.argv[2]).read_text().split()
    spiders = {spider.name: spider for spider in (Floor, Plain, Stack)}
    print(
        asyncio.run(run_crawlee(start_urls)) if peer == "crawlee" else run_scrapy(spiders[peer], start_urls)
    )
