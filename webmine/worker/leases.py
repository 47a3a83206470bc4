"""Which partitions this worker may fetch from, and until when."""

from webmine.store.interface import Leases, Store

_USABLE_SHARE = 0.7  # of a lease; the rest is for aborting requests before it ends


class Tenure:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._leases = Leases()
        self._ends_at = float("inf")
        self._lapsed_at = 0.0
        self.epochs: dict[int, int] = {}
        self.surplus: set[int] = set()

    @property
    def renewal_seconds(self) -> float:
        return min(1.0, self._leases.seconds / 6)

    @property
    def active(self) -> list[int]:
        return [partition for partition in self.epochs if partition not in self.surplus]

    def is_active(self, partition: int) -> bool:
        return partition in self.epochs and partition not in self.surplus

    def has_lapsed(self, now: float) -> bool:
        return now >= self._ends_at

    def renew(self, now: float, note: str) -> bool:
        """False if a partition was lost, or has been someone else's, or the store has lost commits."""
        self._leases = self._store.lease(note)
        is_unbroken = self.epochs.items() <= self._leases.epochs.items()
        self.epochs, self.surplus = dict(self._leases.epochs), set(self._leases.surplus)
        self._ends_at = now + _USABLE_SHARE * self._leases.seconds
        return is_unbroken and not self._leases.has_lost_commits

    def unrecorded_until(self, partition: int) -> float:
        """The latest time at which a host here may have been contacted without the store knowing."""
        return max(self._leases.inherited_at.get(partition, 0.0), self._lapsed_at)

    def hand_over(self, busy: set[int]) -> None:
        if idle := self.surplus - busy:
            self._store.release(idle)
            self.surplus -= idle
            self.epochs = {
                partition: epoch for partition, epoch in self.epochs.items() if partition not in idle
            }

    def lapse(self, now: float) -> None:
        if self.epochs:
            self._lapsed_at = now
        self.epochs, self.surplus, self._ends_at = {}, set(), float("inf")

    def leave(self) -> None:
        self._store.release(list(self.epochs), leaving=True)
        self.epochs = {}
