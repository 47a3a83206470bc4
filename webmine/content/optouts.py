"""Reservations against mining and AI use that a site makes for many pages at once."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

import msgspec

MAX_TDM_RULES = 1000

_REFUSAL = re.compile(r"(?<![\w-])([\w-]{1,40})\s*=\s*no\b")


def refusals(signals: Iterable[str]) -> list[str]:
    """The uses that `Content-Signal` values refuse, such as `ai-train=no`."""
    return [f"{use}=no" for use in dict.fromkeys(_REFUSAL.findall(",".join(signals).lower()))]


def signals_in_robots(robots_text: str, agent: str) -> list[str]:
    """The refusals in the robots.txt groups that name the agent or, if none does, in those for `*`."""
    agent = agent.lower()
    signals: dict[str, list[str]] = {"*": []}
    group, naming = {"*"}, False  # a signal above every group is taken as meant for all
    for line in robots_text.removeprefix("\ufeff").lower().splitlines():
        field, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if field == "user-agent":
            group = group if naming else set()
            naming = True
            if (name := value.partition("/")[0].strip()) in (agent, "*"):
                group.add(name)
                signals.setdefault(name, [])
        elif field in ("allow", "disallow", "crawl-delay", "content-signal"):
            naming = False
            if field == "content-signal":
                for name in group:
                    signals[name].append(value)
    return refusals(signals.get(agent, signals["*"]))


class TdmRep:
    """The rules of `/.well-known/tdmrep.json`. A file that is not valid reserves nothing."""

    def __init__(self, body: bytes) -> None:
        try:
            rules = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"))
        except (ValueError, RecursionError):
            rules = []
        self._rules = [
            (_pieces(rule["location"]), rule.get("tdm-reservation") in (1, "1"))
            for rule in (rules if isinstance(rules, list) else [rules])[:MAX_TDM_RULES]
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def reserves(self, path: str) -> bool:
        """The first rule that matches decides."""
        path = unquote(path) + "\n"
        return next((reserved for pieces, reserved in self._rules if _matches(pieces, path)), False)


def _pieces(location: str) -> list[str]:
    """The text between a pattern's stars. A line end stands for its closing `$`."""
    if not location.startswith(("/", "*")):
        location = f"/{location}"
    return [unquote(piece) for piece in re.sub(r"\$\Z", "\n", location).split("*")]


def _matches(pieces: list[str], path: str) -> bool:
    if not path.startswith(pieces[0]):
        return False
    position = 0
    for piece in pieces:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True
