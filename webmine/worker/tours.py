"""A pass over every URL, shared by a fleet: each partition is done once, by whoever owns it."""

from collections.abc import Callable, Iterator

from msgspec import Struct, json

from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.partitions import PARTITIONS, partition_of
from webmine.store.interface import Store
from webmine.worker.leases import Tenure

Change = Callable[[list[Entry]], None]


class Tour(Struct):
    """Kept as a fact, so that a tour outlives the worker that began it."""

    began_at: float = 0.0
    standard: str = ""  # for a review, the version of what it judges by
    done: set[int] = set()

    @property
    def is_over(self) -> bool:
        return not self.began_at or len(self.done) == PARTITIONS


def read_tour(store: Store, name: str) -> Tour:
    return _decode(store.fact(name))


def begin_tour(store: Store, name: str, tour: Tour, joins: Callable[[Tour], bool] = lambda _: False) -> Tour:
    """Unless the stored tour will do. Gives the one that stands."""

    def begin(stored: bytes | None) -> bytes:
        return stored if stored and joins(_decode(stored)) else json.encode(tour)

    return _decode(store.update_fact(name, begin))


def walk(store: Store, tenure: Tenure, name: str, tour: Tour, change: Change) -> Iterator[None]:
    """Pass this worker's share to `change`, pausing after each batch. It may lose partitions meanwhile."""
    share = {it: tenure.epochs[it] for it in tenure.active if not tour.is_over and it not in tour.done}
    if not share:
        return

    def still_held() -> set[int]:
        return {partition for partition, _ in share.items() & tenure.epochs.items()}

    for entries in store.scan():
        held = still_held()
        ours = {host for host in {entry.host for entry in entries} if partition_of(host) in held}
        change([entry for entry in entries if entry.host in ours])
        yield

    def tick_off(stored: bytes | None) -> bytes:
        latest = _decode(stored)
        if (latest.began_at, latest.standard) == (tour.began_at, tour.standard):
            latest.done |= still_held()
        return json.encode(latest, order="deterministic")

    store.update_fact(name, tick_off)


class Review:
    """A tour that is made again when what it judges by has changed. No crawl ends before it is over."""

    def __init__(
        self, store: Store, tenure: Tenure, name: str, standard: Callable[[], str], change: Change
    ) -> None:
        """`standard` brings the worker's copy up to date, and gives its version; "" if there is none."""
        self._store = store
        self._tenure = tenure
        self._name = name
        self._standard = standard
        self._change = change
        self._walk: Iterator[None] = iter(())
        self._walked_by = ""

    def require(self, now: float) -> bool:
        """Begin one, unless the stored one judges by today's standard. Whether it is over."""
        if not (standard := self._standard()):
            return True
        tour = begin_tour(self._store, self._name, Tour(now, standard), lambda it: it.standard == standard)
        return tour.is_over

    def steps(self) -> Iterator[None]:
        """What is left of this worker's share. The caller may stop at any step, and ask again."""
        tour = read_tour(self._store, self._name)
        if tour.is_over:
            return
        self._standard()  # second, so that it is no older than the tour's
        if tour.standard != self._walked_by:
            self._walked_by = tour.standard
            self._walk = walk(self._store, self._tenure, self._name, tour, self._change)
        for _ in self._walk:
            yield
        self._walked_by = ""


def records_of(store: Store, entries: list[Entry]) -> dict[str, HostRecord]:
    return {host: record for host, (record, _) in store.host_states({it.host for it in entries}).items()}


def _decode(stored: bytes | None) -> Tour:
    return json.decode(stored or b"{}", type=Tour)
