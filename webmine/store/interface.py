"""What a store does. It keeps state and has no policy; SQLite and Redis pass the same tests."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from webmine.errors import StorageError
from webmine.frontier.entries import Entry, HostRecord, RobotsRecord


class StoreAwayError(StorageError):
    """The store cannot be reached now. The call may be made again."""


class StaleLeaseError(StorageError):
    """Another worker has had the partition since, so nothing was written."""


@dataclass(frozen=True, slots=True)
class Leases:
    """The partitions that one worker holds."""

    epochs: Mapping[int, int] = field(default_factory=dict)
    # By this worker's clock, when each came from an owner whose last fetch may not be on record.
    inherited_at: Mapping[int, float] = field(default_factory=dict)
    seconds: float = float("inf")  # how long they last, from the start of the call that gave them
    surplus: frozenset[int] = frozenset()  # to be released for other workers, once idle
    # The store lost commits that it had confirmed, so what the worker remembers of them is void. Told once.
    has_lost_commits: bool = False


@dataclass(slots=True)
class Batch:
    """Written whole or not at all, in the order of these fields. Writing it twice is the same as once."""

    # Replace what is stored under their keys, but for `importance`.
    entries: list[Entry] = field(default_factory=list)
    # Added if unseen. A known URL keeps the lesser depth. The offer replaces it if the offer is pending and
    # the URL is `filtered`, or is `new` with a lower priority.
    offers: list[Entry] = field(default_factory=list)
    # A hash's first holder keeps it, until it gives it up.
    dropped_hashes: list[tuple[int, str]] = field(default_factory=list)
    hashes: list[tuple[int, str]] = field(default_factory=list)
    hosts: list[HostRecord] = field(default_factory=list)
    robots: dict[str, RobotsRecord] = field(default_factory=dict)
    journal: bytes = b""
    # Under these, if any: the batch is refused unless each partition is still at this epoch.
    epochs: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Worker:
    name: str
    partitions: int
    note: str = ""  # why it is paused, if it is


class Store(ABC):
    """Any method may raise StorageError."""

    name: str  # tells this store's journal cursor from another's; holds no secret
    is_shared: bool  # whether other workers may write to it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    # Leases

    @abstractmethod
    def lease(self, note: str = "") -> Leases:
        """Renew this worker's leases, and claim free partitions up to its fair share."""

    @abstractmethod
    def release(self, partitions: Collection[int], *, leaving: bool = False) -> None:
        """Give up partitions whose hosts are idle and on record."""

    @abstractmethod
    def workers(self) -> list[Worker]: ...

    # The crawl

    @abstractmethod
    def commit(self, batch: Batch) -> None: ...

    @abstractmethod
    def waiting_hosts(self, partitions: Collection[int], before: float, limit: int) -> list[str]:
        """Hosts with pending URLs that wake by `before`, the earliest first."""

    @abstractmethod
    def pending(self, hosts: Collection[str], limit: int) -> dict[str, list[Entry]]:
        """Each host's first pending URLs by rank. They stay pending until a commit says otherwise."""

    @abstractmethod
    def host_states(self, hosts: Collection[str]) -> dict[str, tuple[HostRecord, RobotsRecord | None]]:
        """For a host with no record, a blank one."""

    @abstractmethod
    def holders(self, hashes: Collection[int]) -> dict[int, str]:
        """The key that holds each of these content hashes, where one does."""

    @abstractmethod
    def due(self, partitions: Collection[int], before: float, limit: int) -> list[Entry]:
        """URLs whose next visit falls by `before`."""

    @abstractmethod
    def is_finished(self, before: float) -> bool:
        """In one atomic check: seeded, and no host in any partition has pending URLs and wakes by `before`.

        For a caller that reads `fed_seeds`, none of those may be left either.
        """

    def fed_seeds(self) -> list[str]:
        """URLs that were pushed to a running fleet. They stay until `take_seeds`."""
        return []

    def take_seeds(self) -> None:  # noqa: B027
        """Remove what `fed_seeds` last gave, now that it is committed."""

    # The crawl's own settings, such as its scope. A crawl is seeded once it has the fact `seeded`.

    @abstractmethod
    def fact(self, name: str) -> bytes | None: ...

    @abstractmethod
    def update_fact(self, name: str, change: Callable[[bytes | None], bytes]) -> bytes:
        """Atomically replace a fact by `change` of it, which may be called more than once."""

    # Looking

    @abstractmethod
    def entries(self, keys: Collection[str]) -> dict[str, Entry]: ...

    @abstractmethod
    def scan(self) -> Iterator[list[Entry]]:
        """Every URL, in bounded batches. The caller may commit between them."""

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """URLs by state, without zeros."""

    @abstractmethod
    def hosts(self) -> Iterator[tuple[HostRecord, int]]:
        """Every host that was contacted or has pending URLs, with how many it has."""

    @abstractmethod
    def set_importance(self, importance: Iterable[tuple[str, float]]) -> None:
        """By key; unknown keys are passed over."""

    @abstractmethod
    def clear(self) -> None:
        """Forget every URL, and keep the hosts' records."""

    # The journal

    @abstractmethod
    def read_journal(self, after: str | None, most_bytes: int) -> list[tuple[str, bytes]]:
        """Cursors and entries, oldest first: at least one if there is one. Cursors never repeat."""

    @abstractmethod
    def trim_journal(self, through: str) -> None: ...

    @abstractmethod
    def backlog(self) -> int:
        """Bytes in the journal."""
