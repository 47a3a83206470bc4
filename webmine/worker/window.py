"""Keeping the frontier's bounded window on the store: which hosts are in memory, and with which URLs."""

import random
from collections import deque
from collections.abc import Callable, Iterable

from webmine.frontier.entries import Entry, RobotsRecord
from webmine.frontier.mercator import Frontier, Host
from webmine.frontier.partitions import partition_of
from webmine.frontier.robots import RobotsRules
from webmine.store.interface import Batch, Store
from webmine.worker.config import Config
from webmine.worker.leases import Tenure
from webmine.worker.visit import Visit

_URLS_PER_CONNECTION = 16


class Window:
    def __init__(self, store: Store, config: Config, tenure: Tenure, clock: Callable[[], float]) -> None:
        self.frontier = Frontier(config.pace, random.Random(0))
        self.hosts = self.frontier.hosts
        self.stranded: list[Visit] = []  # held entries whose host rests for too long
        self._store = store
        self._config = config
        self._tenure = tenure
        self._clock = clock
        self._size = _URLS_PER_CONNECTION * config.pace.connections
        self._changed: set[Host] = set()
        self._outranked: set[Host] = set()
        self._robots: dict[str, RobotsRecord] = {}

    def host(self, name: str) -> Host:
        self._admit([name])
        return self.hosts[name]

    def touch(self, host: Host) -> None:
        """Its record is to be committed, and it may be able to work."""
        self._changed.add(host)
        self.frontier.schedule(host)

    def send_errand(self, errand: Entry) -> None:
        host = self.host(errand.host)
        host.errands.append(errand)
        self.frontier.schedule(host)

    def hold(self, entry: Entry) -> None:
        """Queue an entry that is not in the store."""
        host = self.host(entry.host)
        host.back.append(entry)
        self.frontier.schedule(host)

    def save_robots(self, host: Host, record: RobotsRecord) -> None:
        self._robots[host.name] = record

    def add_changes(self, batch: Batch) -> None:
        batch.hosts = [host.record for host in self._changed if host.partition in self._tenure.epochs]
        batch.robots = self._robots
        self._changed, self._robots = set(), {}

    def settle(self, batch: Batch, visits: list[Visit]) -> None:
        """The batch that these visits made was just committed."""
        for visit in visits:
            visit.host.taken.discard(visit.entry.key)
            visit.host.has_more |= visit.outcome is None
            visit.host.awaits_commit = False
            self.frontier.schedule(visit.host)
        self.notice([*batch.entries, *batch.offers])

    def end_own_rests(self) -> None:
        """Someone who runs the command again may have mended the site: rests of our own choosing end."""
        now, is_active = self._clock(), self._tenure.is_active
        rested = [
            it for it, _ in self._store.hosts() if it.rest_until > now and is_active(partition_of(it.host))
        ]
        for record in rested:
            record.rest_until, record.strikes = 0.0, 0
        self._store.commit(Batch(hosts=rested, epochs=self._tenure.epochs))

    def notice(self, entries: Iterable[Entry]) -> None:
        """These were just committed, and some are pending."""
        best: dict[str, float] = {}
        for entry in entries:
            if entry.pending:
                best[entry.host] = max(best.get(entry.host, 0.0), entry.priority)
        self._admit_some([name for name in best if self._tenure.is_active(partition_of(name))])
        for name in best.keys() & self.hosts.keys():
            host = self.hosts[name]
            host.has_more = True
            if best[name] > host.front.lowest_priority:
                self._outranked.add(host)

    def poll(self) -> None:
        """Find work that came from elsewhere: an earlier run, another worker, or the end of a long rest."""
        horizon = self._clock() + self._config.patience
        names = self._store.waiting_hosts(self._tenure.active, horizon, self._config.most_hosts)
        self._admit_some(names)
        for host in filter(None, map(self.hosts.get, names)):
            host.has_more |= not host.queued and not host.taken

    def refill(self, by_depth: bool) -> None:
        """Call straight after a commit, when the store and memory agree."""
        self._evict(crowded=len(self.hosts) >= self._config.most_hosts)
        hungry = [
            host.name
            for host in self.hosts.values()
            if (host in self._outranked or (host.has_more and host.queued <= self._size // 4))
            and self._tenure.is_active(host.partition)
        ]
        self._outranked.clear()
        found = self._store.pending(hungry, self._size) if hungry else {}
        for name in hungry:
            host, entries = self.hosts[name], found.get(name, [])
            # A depth is final only once the level above is done, and open visits are still pending.
            least_depth = min((entry.depth for entry in entries), default=0)
            usable = [entry for entry in entries if entry.depth == least_depth] if by_depth else entries
            host.has_more = len(entries) == self._size or len(usable) < len(entries)
            host.refill(usable)
            if host.queued:
                self.frontier.schedule(host)
        self._evict(crowded=False)
        self.frontier.is_starved = False

    def _admit_some(self, names: list[str]) -> None:
        room = max(self._config.most_hosts - len(self.hosts), 0)
        self._admit([name for name in names if name not in self.hosts][:room])

    def _admit(self, names: list[str]) -> None:
        names = [name for name in names if name not in self.hosts]
        for record, robots in self._store.host_states(names).values() if names else ():
            rules = RobotsRules(robots, self._config.agent) if robots else None
            host = self.hosts[record.host] = Host(record, partition_of(record.host), rules)
            if unrecorded := self._tenure.unrecorded_until(host.partition):
                gap = max(record.gap, self._config.pace.least, host.crawl_delay)
                if unrecorded + gap > record.next_contact:
                    record.next_contact = unrecorded + gap
                    self._changed.add(host)

    def _evict(self, crowded: bool) -> None:
        """Let go of hosts that have nothing to do soon. In a crowd, hosts take turns, one window each."""
        now = self._clock()
        for host in list(self.hosts.values()):
            is_parked = host.record.wakes_at > now + self._config.patience
            if is_parked and host.back:
                self._strand(host, now)
            if not host.is_idle or host in self._changed:
                continue
            is_owned = self._tenure.is_active(host.partition)
            is_done = not host.has_more or (crowded and host.has_had_urls)
            if is_parked or host.partition in self._tenure.surplus:
                self._drop(host)
            elif host.queued or host.errands or host.awaits_robots:
                continue
            # Another worker's host, visited for a redirected robots.txt, has its gap only in our memory.
            elif is_done if is_owned else host.record.wakes_at <= now:
                self._drop(host)

    def _strand(self, host: Host, now: float) -> None:
        reason = f"{host.name} is resting for longer than WEBMINE_PATIENCE. {host.record.rest_reason}"
        self.stranded += [
            Visit(entry, host, now, refusal=("resting", reason)) for entry in host.back if not entry.pending
        ]
        host.back = deque(entry for entry in host.back if entry.pending)

    def _drop(self, host: Host) -> None:
        if any(not entry.pending for entry in host.back):
            return  # these requests exist nowhere else
        del self.hosts[host.name]
        # Hosts whose robots.txt leads here must wait as long as this one.
        for waiter in filter(None, (self.hosts.get(errand.key) for errand in host.errands)):
            waiter.awaits_robots = False
            waiter.record.rest_until, waiter.record.rest_reason = (
                host.record.wakes_at,
                host.record.rest_reason,
            )
            self.touch(waiter)
