"""Cookie gates: a page redirects to a URL that sets a cookie and redirects back.

Other pages may be sent to the gate before the cookie is in. It leads back to only one, so the rest are
asked for again.
"""

from collections import Counter

from webmine.urls import key_of
from webmine.worker.visit import Visit

_KEPT = 100_000
_CHANCES = 3  # for one page: a gate may have a new URL each time, and never open


class Gates:
    """Of one run, like the cookies."""

    def __init__(self) -> None:
        self._sent_to: dict[str, set[str]] = {}  # by the target of temporary redirects, their sources' keys
        self._passed_at: dict[str, float] = {}
        self._chances_used: Counter[str] = Counter()
        self._count = 0

    def turned_away(self, visit: Visit, now: float) -> set[str]:
        """Note a redirect. Gives the keys that turn out to have redirected only for want of a cookie."""
        keys: set[str] = set()
        for lead in visit.leads:
            target = key_of(lead.url)
            for gate in map(key_of, lead.via or ()):
                if gate not in self._passed_at and target in self._sent_to.get(gate, ()):
                    self._passed_at[gate] = now
                    keys |= self._sent_to.pop(gate)
            if lead.is_temporary:
                if target not in self._passed_at:
                    self._remember(visit.entry.key, target)
                elif visit.started < self._passed_at[target]:
                    keys.add(visit.entry.key)
        self._chances_used.update(keys)
        return {key for key in keys if self._chances_used[key] <= _CHANCES}

    def _remember(self, source: str, target: str) -> None:
        self._count += 1
        if self._count % _KEPT == 0:
            self._sent_to, self._passed_at = {}, {}
        self._sent_to.setdefault(target, set()).add(source)
