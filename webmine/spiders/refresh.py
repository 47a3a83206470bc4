"""The `refresh` spider: visit again what is due."""

from webmine.folder import Folder
from webmine.frontier.partitions import PARTITIONS
from webmine.spiders.base import CrawlSpider
from webmine.store.interface import Batch
from webmine.worker.worker import Worker


class RefreshSpider(CrawlSpider):
    name = "refresh"

    all = "false"

    def check(self, folder: Folder) -> Folder:
        folder.require_crawl()
        return super().check(folder)

    def join(self, worker: Worker) -> None:
        super().join(worker)
        worker.on_start.append(self._queue_due)

    def _queue_due(self) -> None:
        store, now = self.worker.store, self.worker.clock()
        if self.all == "true":
            self.worker.robots_since = now
        while entries := store.due(range(PARTITIONS), float("inf") if self.all == "true" else now, 5000):
            for entry in entries:
                entry.enqueue(now)
            store.commit(Batch(entries=entries))
            self.worker.ledger.revisits_left += len(entries)
