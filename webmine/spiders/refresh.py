"""The `refresh` spider: visit again what is due."""

import logging

from webmine.configuring import number
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.spiders.focused import SteeredSpider
from webmine.worker.planning import Wishes
from webmine.worker.revisits import Revisits
from webmine.worker.worker import Worker

logger = logging.getLogger(__name__)

_TRUTHS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)


class RefreshSpider(SteeredSpider):
    name = "refresh"
    arguments = ("all", "watch")

    all: str | bool = False
    watch: str | bool = False

    _revisits: Revisits | None = None

    def check(self, folder: Folder) -> Folder:
        self._sweeps, self._watches = _flag("all", self.all), _flag("watch", self.watch)
        usual = Wishes()
        longest = number(self.settings, "WEBMINE_REVISIT_MAX", default=usual.longest, least=1)
        shortest = number(self.settings, "WEBMINE_REVISIT_MIN", default=min(usual.shortest, longest), least=1)
        if shortest > longest:
            raise WebmineError(f"WEBMINE_REVISIT_MIN is above WEBMINE_REVISIT_MAX, which is {longest:.0f} s.")
        budget = number(self.settings, "WEBMINE_BUDGET", least=1) if "WEBMINE_BUDGET" in self.settings else 0
        self._wishes = Wishes(budget, shortest, longest)
        folder.require_crawl()
        return super().check(folder)

    def join(self, worker: Worker) -> None:
        super().join(worker)
        worker.on_start.append(self._require_seeds)
        self._revisits = Revisits(worker, self._wishes, sweeps=self._sweeps, watches=self._watches)

    def _require_seeds(self) -> None:
        if not (self.worker.store.fact("seeded") or (self._watches and self.worker.store.is_shared)):
            raise WebmineError("This crawl has nothing to refresh yet. Run `webmine crawl URL` first.")

    def closed(self, reason: str) -> None:
        if self._revisits and self._revisits.is_over_budget:
            budget = self._revisits.planner.plan.budget
            note = f"More is due, but the budget of {budget:,.0f} revisits a day is spent (WEBMINE_BUDGET)."
            self.crawler.stats.set_value("webmine/note/budget", note)
            logger.info(note)


def _flag(name: str, value: str | bool) -> bool:
    if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
        raise WebmineError(f"The argument {name} is {value!r}. Give true or false.")
    return truth
