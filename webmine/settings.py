"""The Scrapy project's settings. Everything about manners is in the add-on, which other projects share."""

from webmine.startup import travel_light

travel_light()  # the first of our code that `scrapy crawl` and scrapyd run

BOT_NAME = "webmine"
SPIDER_MODULES = ["webmine.spiders"]
ADDONS = {"webmine.addon.Webmine": 0}

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOG_LEVELS = dict.fromkeys(("scrapy.middleware", "scrapy.addons"), "WARNING")
FEED_EXPORT_ENCODING = "utf-8"
