"""One of the project's spiders, run in this process as `scrapy crawl` would run it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from webmine.scheduler import scheduler_of
from webmine.worker.worker import Worker


@dataclass(frozen=True, slots=True)
class CrawlResult:
    error: str
    results: dict[str, int] = field(default_factory=dict)  # visits by how they ended
    notes: list[str] = field(default_factory=list)  # sentences that the spider left in the stats
    is_indexed: bool = False
    is_interrupted: bool = False


def crawl(
    spider: str,
    settings: Mapping[str, Any],
    arguments: Mapping[str, Any],
    on_poll: Callable[[Worker], None] | None = None,
) -> CrawlResult:
    project = Settings()
    project.setmodule("webmine.settings", priority="project")
    project.setdict(dict(settings), priority="cmdline")
    process = AsyncCrawlerProcess(project)
    crawler = process.create_crawler(spider)

    def watch() -> None:
        scheduler = scheduler_of(crawler)
        if on_poll and not scheduler.alarm.error:
            scheduler.worker.on_poll.append(lambda: on_poll(scheduler.worker))

    crawler.signals.connect(watch, signals.spider_opened)
    task = process.crawl(crawler, **arguments)
    process.start()
    if task.done() and not task.cancelled() and (error := task.exception()):
        suspects = "".join(f" Check {name}." for name, value in settings.items() if repr(value) in str(error))
        return CrawlResult(f"The crawl could not start: {error}.{suspects}")
    stats = crawler.stats.get_stats()

    def under(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): value for name, value in stats.items() if name.startswith(prefix)}

    # The signal may have come while the last pages were being indexed.
    is_interrupted = (
        stats.get("finish_reason", "shutdown") == "shutdown" or stats.get("webmine/indexed") is False
    )
    notes = list(under("webmine/note/").values())
    error_text, is_indexed = stats.get("webmine/error", ""), stats.get("webmine/indexed", False)
    return CrawlResult(error_text, under("webmine/result/"), notes, is_indexed, is_interrupted)
