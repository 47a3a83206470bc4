"""Mercator's frontier: front queues by priority, a biased selector, a back queue for each host, and a heap.

It holds a bounded window of what the store has pending. The front queues are kept by host: in the original,
a crawl of one host drains them all into one back queue, and priority is lost.
"""

import heapq
import random
from collections import deque
from collections.abc import Container, Iterable
from itertools import count

from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.pace import Pace
from webmine.frontier.robots import RobotsRules
from webmine.frontier.traps import RecentContent
from webmine.records import Cause

FRONT_QUEUES = 32
_BIAS = 4.0  # each front queue is this many times as likely to be chosen as the one below


class FrontQueues:
    """No queue is empty."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._queues: dict[int, deque[Entry]] = {}
        self.lowest_priority = 1.0
        for entry in entries:
            self._queues.setdefault(int(entry.priority * (FRONT_QUEUES - 1)), deque()).append(entry)
            self.lowest_priority = min(self.lowest_priority, entry.priority)

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def select(self, chance: random.Random) -> Entry:
        [level] = chance.choices(list(self._queues), [_BIAS**level for level in self._queues])
        entry = self._queues[level].popleft()
        if not self._queues[level]:
            del self._queues[level]
        return entry


class Host:
    """One host's queues and state. A URL is in at most one of `front`, `back` and `taken`."""

    def __init__(self, record: HostRecord, partition: int, robots: RobotsRules | None) -> None:
        self.name = record.host
        self.record = record
        self.partition = partition
        self.robots = robots
        self.front = FrontQueues()
        self.back: deque[Entry] = deque()
        self.taken: set[str] = set()  # keys that were handed out and are not yet committed
        self.errands: deque[Entry] = deque()  # robots.txt and the like, which go before any page
        self.awaits_robots = False
        self.awaits_commit = False  # so that a redirect, which may lead to a cookie, is followed next
        self.unreachable: tuple[Cause, str] | None = None
        self.sound_url = ""  # a page that worked
        self.connections = 0
        self.is_in_heap = False
        self.has_more = True  # the store may have URLs that are not here
        self.has_had_urls = False
        self.recent = RecentContent()

    @property
    def crawl_delay(self) -> float:
        return self.robots.crawl_delay if self.robots else 0.0

    @property
    def queued(self) -> int:
        return len(self.front) + len(self.back)

    @property
    def is_idle(self) -> bool:
        return not (self.taken or self.connections)

    def bring_forward(self, keys: Container[str]) -> bool:
        """Put the first of these at the head of the back queue. Whether there is one."""
        place = next((place for place, entry in enumerate(self.back) if entry.key in keys), None)
        if place:
            self.back.appendleft(self.back[place])
            del self.back[place + 1]
        return place is not None

    def refill(self, entries: Iterable[Entry]) -> None:
        here = self.taken | {entry.key for entry in self.back}
        self.front = FrontQueues(entry for entry in entries if entry.key not in here)
        self.has_had_urls = True


class Frontier:
    """A host is in the heap at most once, at a time no later than it may be contacted."""

    def __init__(self, pace: Pace, chance: random.Random) -> None:
        self.hosts: dict[str, Host] = {}
        self.is_starved = False  # a host could have been contacted, had it a URL
        self._pace = pace
        self._chance = chance
        self._heap: list[tuple[float, int, Host]] = []
        self._order = count()

    @property
    def wakes_at(self) -> float:
        return self._heap[0][0] if self._heap else float("inf")

    def schedule(self, host: Host) -> None:
        """Call whenever a host may have become able to work."""
        if not host.is_in_heap:
            host.is_in_heap = True
            heapq.heappush(self._heap, (host.record.wakes_at, next(self._order), host))

    def ready_host(self, now: float) -> Host | None:
        """The host that has waited longest among those that may be contacted now. It leaves the heap."""
        while self._heap and self._heap[0][0] <= now:
            host = heapq.heappop(self._heap)[2]
            host.is_in_heap = False
            if self.hosts.get(host.name) is not host or host.connections >= self._most_connections(host):
                continue
            if host.record.wakes_at > now:
                self.schedule(host)
            elif host.errands or (host.queued and not (host.awaits_robots or host.awaits_commit)):
                return host
            elif not host.awaits_robots:
                self.is_starved = True
        return None

    def next_entry(self, host: Host) -> Entry:
        """The head of the host's back queue, which the selector refills when it is empty."""
        if not host.back:
            for _ in range(min(self._most_connections(host), len(host.front))):
                host.back.append(host.front.select(self._chance))
        return host.back[0]

    def connect(self, host: Host, now: float) -> None:
        host.connections += 1
        if self._most_connections(host) > 1:
            host.record.next_contact = now + self._pace.least
            self.schedule(host)

    def disconnect(self, host: Host) -> None:
        host.connections -= 1
        self.schedule(host)

    def _most_connections(self, host: Host) -> int:
        return 1 if host.crawl_delay or host.awaits_robots else self._pace.connections
