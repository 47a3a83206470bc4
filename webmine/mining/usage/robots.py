"""Telling programs from people by the name that they give."""

import json
from importlib.metadata import distribution
from pathlib import Path

import polars as pl

from webmine.mining.usage.memo import Memo

# Importing the package would read this file in the locale's encoding, which may not be UTF-8.
_LIST = distribution("crawler-user-agents").locate_file("crawleruseragents/crawler-user-agents.json")
_LISTED = "|".join(robot["pattern"] for robot in json.loads(Path(str(_LIST)).read_bytes()))
# What the list lacks: no browser gives a contact, or has these words. A Cubot is a phone.
_TELLING = (
    r"(?i-u)(?:^|[a-tv-z0-9 _/.-]|[abd-z]u)bot\b|crawl|spider|scrap|fetch|feed|rss|monitor|headless|webmine"
    r"|favicon|\(compatible;\)|https?://|@|^(?:java|python|ruby|php|perl|libwww|curl|wget|go-|node|apache)"
)


class Robots:
    def __init__(self) -> None:
        self._is_robot = Memo(_is_robot, bool)

    def among(self, agents: pl.Series) -> pl.Series:
        """Which requests are a robot's. Giving no name counts, unless most give none: the log hides them."""
        nameless, named_so = agents == "-", self._is_robot(agents)
        return named_so | nameless if 2 * nameless.sum() < len(agents) else named_so


def _is_robot(agents: pl.Series) -> pl.Series:
    heads = agents.str.head(500)
    return heads.str.contains(_TELLING) | heads.str.contains(_LISTED)
