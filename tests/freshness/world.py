"""The simulated crawl, refreshed for weeks of its fake clock."""

import heapq

from tests.worker.simulation import Simulation
from webmine.frontier.change_rate import DAY
from webmine.store import open_store
from webmine.worker.planning import Wishes
from webmine.worker.revisits import Revisits
from webmine.worker.worker import Worker

HOST = "site.example"


class World(Simulation):
    """One site, a function of the path and the day."""

    def __init__(self, path, site):
        super().__init__(path, {HOST: lambda path: site(path, self.day)})
        self.began = self.now

    @property
    def day(self):
        return (self.now - self.began) / DAY

    def days_of(self, path):
        return [(fetch.started - self.began) / DAY for fetch in self.log[HOST] if fetch.path == path]

    def set_importance(self, by_path):
        with open_store(self._folder) as store:
            store.set_importance((f"http://{HOST}{path}", value) for path, value in by_path.items())

    def watch(self, days, daily=lambda: None, **wishes):
        with open_store(self._folder) as store:
            self.worker = Worker(store, self._config, lambda: self.now)
            Revisits(self.worker, Wishes(**wishes), watches=True)
            for _ in range(days):
                midnight = self.now + DAY
                while self.now < midnight:
                    self.now += 3600
                    self._work()
                store.trim_journal(str(2**62))
                daily()
            self.worker.leave()

    def _work(self):
        worker, open_visits = self.worker, []
        worker.sync()
        while worker.window.hosts:
            while visit := worker.next_visit():
                self._begin(visit, open_visits)
            while open_visits:
                self.now = open_visits[0][0]
                self._end(*heapq.heappop(open_visits)[2:])
            self.now += 1
            worker.sync()
