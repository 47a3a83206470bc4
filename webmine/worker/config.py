"""A worker's settings, checked once."""

from dataclasses import dataclass, field

from webmine.frontier.pace import PACES, Hours, Pace


@dataclass(frozen=True, slots=True)
class Config:
    pace: Pace = field(default=PACES["polite"])
    agent: str = "webmine"
    obeys_robots: bool = True
    keeps_pages: bool = True  # False under someone else's spider, which has no scope, sitemaps or journal
    hours: Hours | None = None
    patience: float = 60.0  # a one-off crawl leaves hosts that rest for longer
    attempts: int = 3
    unfollowed: frozenset[int] = frozenset()  # redirects with these statuses are only recorded
    url_length: int = 2083
    most_hosts: int = 5000  # Mercator's back queues
    backlog_bytes: int = 256 * 2**20
