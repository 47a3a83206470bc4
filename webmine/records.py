"""The shared vocabulary: what a parse finds on a page, and how a visit to a URL ended.

These records are stored by field name, so a new field needs a default. `Anchor` is stored by position.
"""

from datetime import UTC, datetime
from typing import Final, Literal

from msgspec import Struct

Context = Literal["nav", "body", "footer"]
Result = Literal["fetched", "unchanged", "redirected", "excluded", "failed", "gone"]
Source = Literal["seed", "link", "redirect", "sitemap", "feed"]
# Why a visit gave no page, as a word to group by.
Cause = (
    Literal["", "redirect", "sitemap", "rescheduled"]
    | Literal["filter", "forgotten", "topic", "trap", "robots", "private"]  # it was not asked for
    | Literal["noindex", "javascript", "type", "pipeline"]  # it is not kept
    | Literal["missing", "http", "limit", "dns", "tls", "refused", "timeout", "network", "resting", "error"]
)
# The cause of an outcome that is no visit: only the time of the next one has moved.
RESCHEDULED: Final = "rescheduled"


class Anchor(Struct, array_like=True, gc=False):
    """One link. Its source is the page that holds it; its target is absolute and has no fragment."""

    target: str
    text: str = ""
    context: Context = "body"
    before: str = ""
    after: str = ""
    nofollow: bool = False


class Page(Struct, omit_defaults=True):
    """All that one parse of a document gives."""

    title: str = ""
    headings: list[str] = []
    text: str = ""  # the main content without the site's template, one block a line
    anchors: list[Anchor] = []
    filetype: str = "html"  # html, pdf or txt
    language: str = ""  # the declared primary subtag in lower case, such as "en"
    canonical: str = ""
    refresh: str = ""  # where a prompt <meta refresh> or Refresh header leads
    feeds: list[str] = []
    noindex: bool = False
    expires: bool = False  # it will be noindex from a stated date
    noarchive: bool = False
    opt_out: list[str] = []  # mining and AI reservations, such as "tdm-reservation" or "noai"
    needs_javascript: bool = False  # scripts, and no text or link without them


class Fingerprint(Struct):
    """What the main content is, and what it is like."""

    exact: int  # signed 64-bit hash; 0 for a page with no text, which is a copy of nothing
    minhash: bytes  # 200 little-endian uint32, over shingles of five words
    shingles: int


class Outcome(Struct, omit_defaults=True):
    """How one visit to a URL ended. Every end of every URL is reported this way."""

    key: str
    url: str
    result: Result
    at: float
    cause: Cause = ""
    reason: str = ""  # a sentence for people
    status: int = 0
    depth: int = 0
    found_by: Source = "link"
    next_fetch_at: float | None = None
    modified_at: float | None = None  # the server's Last-Modified
    redirect_to: str = ""
    # An unchanged visit has a page if its template may have changed; a noindex page has one for its links.
    page: Page | None = None
    fingerprint: Fingerprint | None = None
    headers: list[tuple[str, str]] = []  # without cookies
    body: bytes = b""  # compressed; empty under noarchive


def iso_time(seconds: float) -> str:
    """A record's time, as users see it."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
