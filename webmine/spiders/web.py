"""The `web` spider: crawl outward from seeds."""

import logging
import re
from pathlib import Path
from typing import Any

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.scope import Rule
from webmine.middlewares.credentials import credentials_of
from webmine.seeds import read_seeds, seed_url, split_seeds
from webmine.spiders.base import PageSpider
from webmine.urls import typed_url
from webmine.worker.seeding import sow, sow_pushed
from webmine.worker.shared_scope import change_scope
from webmine.worker.worker import Worker

logger = logging.getLogger(__name__)


class WebSpider(PageSpider):
    name = "web"
    arguments: tuple[str, ...] = ("seeds", "seeds_file", "scope", "allow", "deny", "depth")

    seeds: str | list[str] = ""
    seeds_file: str = ""
    scope: str | None = None
    allow: str | None = None
    deny: str | None = None
    depth: str | int | None = None

    def check(self, folder: Folder) -> Folder:
        super().check(folder)
        typed = split_seeds(self.seeds if isinstance(self.seeds, str) else " ".join(self.seeds))
        typed += read_seeds(Path(self.seeds_file)) if self.seeds_file else []
        self._seeds = [seed_url(text) for text in typed]
        self._filters = self._given_filters()
        self._rule = Rule(**self._filters)
        self._rule.check()
        self.credentials = credentials_of(self.settings, typed)
        if not self._seeds and not folder.redis_url and not folder.store_file.exists():
            raise WebmineError(
                f"No seeds, and no crawl to resume in {folder.path}. Give a URL to start from."
            )
        return folder

    def _given_filters(self) -> dict[str, Any]:
        given: dict[str, Any] = {
            "reach": self.scope and self.scope.lower(),
            "allow": self.allow,
            "deny": self.deny,
        }
        filters = {name: value for name, value in given.items() if value is not None}
        depth = self.depth if self.depth is not None else self.settings["DEPTH_LIMIT"] or None
        if depth is not None:
            if not re.fullmatch("[0-9]{0,9}", str(depth)):
                raise WebmineError(f"The depth is {depth!r}. Give a whole number; 0 fetches the seeds alone.")
            filters["depth"] = None if depth == "" else int(depth)
        return filters

    def join(self, worker: Worker) -> None:
        super().join(worker)
        worker.on_start.append(self._seed)
        worker.on_poll.append(self._take_fed_seeds)

    def _seed(self) -> None:
        """With seeds, the arguments are their whole rule. Without, they change the rules that are stored."""
        store = self.worker.store
        if self._seeds:
            now = self.worker.clock()
            again = sow(store, self._seeds, self._rule, now, self.worker.keep_lease, logins=self.credentials)
            if any(seed.cause == "robots" for seed in again):
                self.worker.robots_since = now  # the site's owner may have opened it since
        elif self._filters:
            change_scope(store, lambda scope: scope.with_filters(**self._filters))
        if not store.fact("seeded"):
            if not store.is_shared:
                raise WebmineError("This crawl has no seeds yet. Give a URL to start from.")
            logger.info("Waiting for seeds, from another worker or from the start_urls list.")

    def _take_fed_seeds(self) -> None:
        store = self.worker.store
        if not (fed := store.fed_seeds()):
            return
        urls = [url for url in map(typed_url, fed) if url]
        if len(urls) < len(fed):
            logger.warning(
                "%d of the start_urls are not web addresses, and were dropped.", len(fed) - len(urls)
            )
        if urls:
            self.worker.ledger.read_scope()
            sow_pushed(store, self.worker.ledger.scope, urls, self._rule, self.worker.clock())
        store.take_seeds()
