"""One worker of stock scrapy-redis, set up as its README shows. Its arguments are NAME=VALUE settings."""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess

from benchmarks.crawling.peers import Plain

SETTINGS = {
    "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
    "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
    "SCHEDULER_PERSIST": True,
    "ITEM_PIPELINES": {"scrapy_redis.pipelines.RedisPipeline": 300},
    "LOG_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_DELAY_JITTER": 0,
}

if __name__ == "__main__":
    given = dict(argument.split("=", 1) for argument in sys.argv[1:])
    seeds = given.pop("seeds").split(",")
    process = AsyncCrawlerProcess(SETTINGS | given)
    process.crawl(
        Plain,
        start_urls=seeds if given.pop("first") == "True" else [],
        allowed_domains=[urlsplit(seed).hostname for seed in seeds],
    )
    process.start()
