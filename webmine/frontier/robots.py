"""One host's robots.txt as it applies to this crawler: RFC 9309, on protego."""

import re

from protego import Protego

from webmine.content.optouts import TdmRep, signals_in_robots
from webmine.frontier.entries import RobotsRecord
from webmine.frontier.pace import Hours
from webmine.urls import path_of

SIZE_LIMIT = 500 * 1024
CACHE_SECONDS = 24 * 3600
MOST_REDIRECTS = 5
TDMREP_PATH = "/.well-known/tdmrep.json"
_LONGEST_DELAY = 86400.0
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(\xbb\xbf?)?")
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t:]+([\w-]+).*$", re.IGNORECASE | re.MULTILINE)
_US = "us"


def robots_text(body: bytes) -> str:
    """Up to the size limit, without the line that it cuts: half a rule could mean more than the whole."""
    if len(body) > SIZE_LIMIT:
        body = body[: max(body.rfind(b"\n", 0, SIZE_LIMIT + 1), body.rfind(b"\r", 0, SIZE_LIMIT + 1), 0)]
    return b"\n".join(_BYTE_ORDER_MARK.sub(b"", body).splitlines()).decode(errors="replace")


def _in_plain_figures(text: str) -> str:
    """Protego ignores `Crawl-delay: 10s` and `Visit-time: 06:00-24:00`."""
    text = re.sub(r"(?im)^([ \t]*crawl-delay[ \t:]+[0-9.]+)[ \t]*s.*$", r"\1", text)
    return re.sub(
        r"(?im)^([ \t]*visit-time[ \t:]+)(\d\d?):?(\d\d)[ \t-]+(\d\d?):?(\d\d).*$",
        lambda line: f"{line[1]}{int(line[2]) % 24}{line[3]}-{int(line[4]) % 24}{line[5]}",
        text,
    )


def _by_whole_name(text: str, agent: str) -> str:
    """Protego would give us the group for `web`, and not the one for `webmine/1.0`."""
    token = re.split(r"[^\w-]", agent.lower())[0]
    return _AGENT_LINE.sub(lambda line: f"User-agent: {_US if line[1].lower() == token else 'other'}", text)


class RobotsRules:
    def __init__(self, record: RobotsRecord, agent: str) -> None:
        self.record = record
        self._rules = Protego.parse(_by_whole_name(_in_plain_figures(record.text), agent))
        self._signals = signals_in_robots(record.text, agent)
        self._tdmrep = TdmRep(record.tdmrep.encode()) if record.tdmrep else None
        rate, window = self._rules.request_rate(_US), self._rules.visit_time(_US)
        by_rate = min(rate.seconds, 10**9) / rate.requests if rate else 0
        self.crawl_delay = min(max(self._rules.crawl_delay(_US) or 0, by_rate), _LONGEST_DELAY)
        self.hours = window and Hours(window.start_time, window.end_time)
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _US)

    def opt_outs(self, url: str) -> list[str]:
        """What the site as a whole reserves for this page."""
        is_reserved = self._tdmrep and self._tdmrep.reserves(path_of(url))
        return [*self._signals, "tdm-reservation"] if is_reserved else self._signals

    def is_fresh(self, now: float) -> bool:
        return now - self.record.read_at < CACHE_SECONDS
