"""The `focused` spider: crawl outward from seeds, the most promising links first."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from scrapy.http import Response

from webmine import engine
from webmine.errors import WebmineError
from webmine.focus.steering import Focus, Steering, is_steered
from webmine.focus.strategies import STRATEGIES
from webmine.focus.thesaurus import read_thesaurus
from webmine.folder import Folder
from webmine.frontier.entries import Entry
from webmine.records import Page
from webmine.spiders.base import PageItem, PageSpider
from webmine.spiders.web import WebSpider
from webmine.store.interface import Batch
from webmine.worker.tours import Review
from webmine.worker.visit import Lead, Visit
from webmine.worker.worker import Worker

logger = logging.getLogger(__name__)

_NO_THESAURUS = "A focused crawl needs a topic. Give -a thesaurus=FILE, with one concept a line."


class SteeredSpider(PageSpider):
    """Keeps to the topic that is stored with the crawl, if there is one, on the URLs that it `steers`."""

    steering: Steering | None = None

    def join(self, worker: Worker) -> None:
        super().join(worker)
        worker.on_poll.append(self._follow_focus)
        worker.reviews.append(
            Review(worker.store, worker.tenure, "refocusing", self._follow_focus, self._readmit)
        )

    def steers(self, visit: Visit) -> bool:
        return is_steered(visit)

    def _follow_focus(self) -> str:
        """Steer by the stored focus, and give its version."""
        focus = Focus.load(self.worker.store)
        if focus and (self.steering is None or self.steering.focus != focus):
            self.steering = Steering(focus)
        return focus.version if focus else ""

    def _readmit(self, entries: list[Entry]) -> None:
        if self.steering:
            self.worker.rewrite(Batch(entries=self.steering.readmitted(entries, self.worker.clock())))

    def leads(self, visit: Visit, page: Page) -> Iterable[Lead]:
        if self.steering and self.steers(visit):
            return self.steering.leads(visit, page)
        return super().leads(visit, page)

    async def parse(self, response: Response) -> list[PageItem]:
        items, visit = await super().parse(response), engine.visit_of(response.request)
        if (
            self.steering
            and visit
            and visit.outcome
            and visit.outcome.cause == "sitemap"
            and self.steers(visit)
        ):
            self.steering.rank_listed(visit)
        return items


class FocusedSpider(SteeredSpider, WebSpider):
    name = "focused"
    arguments = (*WebSpider.arguments, "thesaurus", "strategy", "tunnel")

    thesaurus: str = ""
    strategy: str = ""
    tunnel: str | int = ""

    def check(self, folder: Folder) -> Folder:
        self._concepts = read_thesaurus(Path(self.thesaurus)) if self.thesaurus else None
        self.strategy = self.strategy.strip().lower()
        if self.strategy and self.strategy not in STRATEGIES:
            raise WebmineError(
                f"There is no strategy {self.strategy!r}. Choose one of {', '.join(STRATEGIES)}."
            )
        if not re.fullmatch("[0-9]{0,3}", str(self.tunnel)):
            raise WebmineError(f"The tunnel is {self.tunnel!r}. Give a number of pages, from 0 to 999.")
        if not (self._concepts or folder.redis_url or folder.store_file.exists()):
            raise WebmineError(_NO_THESAURUS)
        return super().check(folder)

    def join(self, worker: Worker) -> None:
        worker.on_start.append(self._store_focus)  # before the seeds, which other workers may take at once
        super().join(worker)
        worker.is_eager = self.strategy != "bfs"

    def steers(self, visit: Visit) -> bool:
        return True

    def _store_focus(self) -> None:
        """What the arguments leave out stays as it was."""
        store = self.worker.store
        focus = Focus.load(store) or Focus([])
        focus.concepts = self._concepts or focus.concepts
        focus.strategy = self.strategy or focus.strategy
        focus.tunnel = focus.tunnel if self.tunnel == "" else int(self.tunnel)
        if focus.concepts:
            focus.save(store)
        elif self._seeds or store.fact("seeded") or not store.is_shared:
            raise WebmineError(_NO_THESAURUS)

    def closed(self, reason: str) -> None:
        if self.steering and (pages := self.steering.pages):
            rate = self.steering.on_topic / pages
            note = f"Harvest rate: {rate:.0%}. Of {pages:,} pages, {self.steering.on_topic:,} were on topic."
            self.crawler.stats.set_value("webmine/harvest_rate", round(rate, 4))
            self.crawler.stats.set_value("webmine/note/harvest", note)
            logger.info("%s", note)
