"""A pass over every URL, shared by a fleet: each partition is done once, by whoever owns it."""

from collections.abc import Callable, Iterator

from msgspec import Struct, json

from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.partitions import PARTITIONS, partition_of
from webmine.store.interface import Store
from webmine.worker.worker import Worker


class Tour(Struct):
    """Kept as a fact, so that a tour outlives the worker that began it."""

    began_at: float = 0.0
    done: set[int] = set()

    @property
    def is_over(self) -> bool:
        return not self.began_at or len(self.done) == PARTITIONS


def read_tour(store: Store, name: str) -> Tour:
    return _decode(store.fact(name))


def begin_tour(store: Store, name: str, now: float, joins: Callable[[Tour], bool] = lambda _: False) -> None:
    """Unless the stored tour will do."""

    def begin(stored: bytes | None) -> bytes:
        return stored if stored and joins(_decode(stored)) else json.encode(Tour(now))

    store.update_fact(name, begin)


def walk(worker: Worker, name: str, tour: Tour, change: Callable[[list[Entry]], None]) -> Iterator[None]:
    """Pass this worker's share to `change`, pausing after each batch. It may lose partitions meanwhile."""
    tenure = worker.tenure
    share = {it: tenure.epochs[it] for it in tenure.active if not tour.is_over and it not in tour.done}
    if not share:
        return

    def still_held() -> set[int]:
        return {partition for partition, _ in share.items() & tenure.epochs.items()}

    for entries in worker.store.scan():
        held = still_held()
        ours = {host for host in {entry.host for entry in entries} if partition_of(host) in held}
        change([entry for entry in entries if entry.host in ours])
        yield

    def tick_off(stored: bytes | None) -> bytes:
        latest = _decode(stored)
        if latest.began_at == tour.began_at:
            latest.done |= still_held()
        return json.encode(latest, order="deterministic")

    worker.store.update_fact(name, tick_off)


def records_of(store: Store, entries: list[Entry]) -> dict[str, HostRecord]:
    return {host: record for host, (record, _) in store.host_states({it.host for it in entries}).items()}


def _decode(stored: bytes | None) -> Tour:
    return json.decode(stored or b"{}", type=Tour)
