"""Telling programs from people by the name that they give."""

import json
from importlib.metadata import distribution
from pathlib import Path

import polars as pl

# Importing the package would read this file in the locale's encoding, which may not be UTF-8.
_LIST = distribution("crawler-user-agents").locate_file("crawleruseragents/crawler-user-agents.json")
_LISTED = "|".join(robot["pattern"] for robot in json.loads(Path(str(_LIST)).read_bytes()))
# What the list lacks: no browser gives a contact, or has these words. A Cubot is a phone.
_TELLING = (
    r"(?i-u)(?:^|[a-tv-z0-9 _/.-]|[abd-z]u)bot\b|crawl|spider|scrap|fetch|feed|rss|monitor|headless|webmine"
    r"|favicon|\(compatible;\)|https?://|@|^(?:java|python|ruby|php|perl|libwww|curl|wget|go-|node|apache)"
)
_REMEMBERED = 100_000


class Robots:
    def __init__(self) -> None:
        self._known: dict[str, bool] = {}

    def among(self, agents: pl.Series) -> pl.Series:
        """Which requests are a robot's. Giving no name counts, unless most give none: the log hides them."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        names = agents.unique().to_list()
        if new := [name for name in names if name not in self._known]:
            heads = pl.Series(new).str.head(500)
            self._known.update(
                zip(new, heads.str.contains(_TELLING) | heads.str.contains(_LISTED), strict=True)
            )
        self._known["-"] = 2 * (agents == "-").sum() < len(agents)
        return agents.is_in([name for name in names if self._known[name]])
