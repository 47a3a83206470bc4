"""The log of clicks on search results, which `webmine usage` reads. It holds no address."""

import json
import logging
import re
import secrets
import time

from webmine.folder import Folder

FORMAT = 1
MOST_BYTES = 2**30
_TOKEN = re.compile(r"[0-9a-f]{32}")

logger = logging.getLogger(__name__)


def visitor_token(offered: str | None) -> str:
    """The token that the browser was given earlier, or a new one. It says nothing of who has it."""
    return offered if offered and _TOKEN.fullmatch(offered) else secrets.token_hex(16)


class ClickLog:
    def __init__(self, folder: Folder) -> None:
        self._path = folder.clicks_file
        self._trouble = ""

    def add(self, visitor: str, query: str, url: str, position: int) -> None:
        """A click that cannot be logged is reported once, and still takes the visitor to the page."""
        at = round(time.time(), 3)
        click = {
            "format": FORMAT,
            "at": at,
            "visitor": visitor,
            "query": query,
            "url": url,
            "position": position,
        }
        trouble = self._append(f"{json.dumps(click)}\n".encode())
        if trouble and trouble != self._trouble:
            logger.warning("Clicks are not being logged in %s. %s", self._path, trouble)
        self._trouble = trouble

    def _append(self, line: bytes) -> str:
        try:
            with self._path.open("ab", buffering=0) as log:  # one write, so that lines never mingle
                if log.tell() >= MOST_BYTES:
                    return "It has reached its limit of 1 GB. Move it away to start a new one."
                log.write(line)
        except OSError as error:
            return f"{error.strerror}. Check the disk's free space and the folder's permissions."
        return ""
