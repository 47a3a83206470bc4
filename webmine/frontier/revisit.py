"""When a URL is visited again."""

from webmine.frontier.entries import Entry, HostRecord

DAY = 86400.0


class Schedule:
    def next_visit(self, entry: Entry, record: HostRecord, now: float) -> float | None:
        """For an entry whose state and history already hold the visit that just ended."""
        if entry.cause in ("filter", "forgotten", "trap"):
            return None
        return now + DAY
