"""What a server's answer means for the URL that was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from http.client import responses

from msgspec import structs
from xxhash import xxh3_64_intdigest

from webmine.frontier.entries import History
from webmine.frontier.pace import LONGEST_REST
from webmine.records import Cause
from webmine.urls import key_of, resolve
from webmine.worker.visit import Lead, Visit

REDIRECTS = frozenset({301, 302, 303, 307, 308})
_TEMPORARY = frozenset({302, 303, 307})
PAGE_STATUSES = frozenset({200, 203})
LONGEST_CHAIN = 20
# A host that was never there fails its URLs with these. One that has answered before keeps them pending.
UNREACHABLE = ("dns", "tls", "refused")
_INTERVALS_KEPT = 16
_TERMS_HEADERS = ("x-robots-tag", "tdm-reservation", "content-signal", "link", "refresh")


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: Mapping[str, list[str]]  # names in lower case
    body: bytes

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    def location(self, base: str) -> str | None:
        return resolve(self.header("location"), base) if self.header("location") else None

    @property
    def terms(self) -> int:
        """A hash of the headers that say how the page may be used; 0 if there are none."""
        terms = [self.headers[name] for name in _TERMS_HEADERS if name in self.headers]
        return short_hash(repr(terms).encode()) if terms else 0


@dataclass(frozen=True, slots=True)
class Failure:
    """Why there was no answer."""

    cause: Cause
    reason: str
    attempts: int = 1  # how many are worth making


def short_hash(data: bytes) -> int:
    return xxh3_64_intdigest(data) >> 1


def status_reason(status: int) -> str:
    return f"The server answered {status} {responses.get(status, '')}".strip() + "."


def is_struggling(status: int) -> bool:
    return status in (408, 429) or (status >= 500 and status not in (501, 505))


def validators(visit: Visit) -> dict[str, str]:
    """Headers that ask for the page only if it has changed."""
    history = visit.entry.history
    if history is None or history.site_terms != site_terms(visit):
        return {}
    pairs = (("If-None-Match", history.etag), ("If-Modified-Since", history.last_modified))
    return {name: value for name, value in pairs if value}


def site_terms(visit: Visit) -> list[str]:
    return visit.host.robots.opt_outs(visit.entry.url) if visit.host.robots else []


def settle_by_status(visit: Visit, answer: Answer, attempts: int) -> bool:
    """End the visit, unless the answer has a body that must be read. Whether it ended."""
    entry, status = visit.entry, answer.status
    if visit.lacks_credentials and (status in (401, 403) or (status in _TEMPORARY and entry.has_had_content)):
        record = visit.host.record
        record.rest_until = visit.started + LONGEST_REST
        record.rest_reason = (
            f"It was crawled with credentials, and answers {status} without. Give them again."
        )
        visit.repeat("http", status_reason(status), status)
    elif status in REDIRECTS and (target := answer.location(entry.url)):
        redirect(visit, target, status)
    elif status in REDIRECTS:
        visit.end("failed", "redirect", f"It redirects ({status}), but not to a web address.", status=status)
    elif status == 304 and entry.history and validators(visit):
        _not_modified(visit, answer, entry.history)
    elif status == 410 or (status == 404 and _is_gone(visit)):
        visit.end("gone", "missing", status_reason(status), status=status)
    elif status == 404:
        visit.end("failed", "missing", status_reason(status), status=status)
    elif is_struggling(status) and entry.kind != "probe":
        was_asked_to_wait = status == 429 or answer.header("retry-after")
        visit.stumble("http", status_reason(status), attempts * 2 if was_asked_to_wait else attempts, status)
    elif status not in PAGE_STATUSES:
        visit.end("failed", "http", status_reason(status), status=status)
    elif entry.history and entry.history.digest and _is_same(visit, answer, entry.history):
        visit.history = history_after(visit, answer, changed=False)
        visit.end("unchanged", status=status)
    return visit.outcome is not None


def redirect(visit: Visit, target: str, status: int) -> None:
    entry = visit.entry
    chain = [*entry.via, entry.url]
    if entry.url in entry.via:
        visit.end("failed", "redirect", "It redirects in a loop.", status=status)
    elif len(chain) > LONGEST_CHAIN:
        visit.end(
            "failed", "redirect", f"It comes after {LONGEST_CHAIN} redirects, the limit.", status=status
        )
    elif key_of(target) == entry.key:  # to itself, as after setting a cookie or a session id
        entry.url, entry.via = target, chain
        visit.repeat("redirect", "It redirects to itself.", status)
    else:
        # It may lead to a login or a notice of maintenance. As with a 404, a page goes on the second.
        if status in _TEMPORARY and entry.has_had_content and entry.cause != "redirect":
            visit.end("failed", "redirect", f"For now it redirects to {target}", status=status)
        else:
            visit.end(
                "redirected", "redirect", f"It redirects to {target}", status=status, redirect_to=target
            )
        found_by = entry.found_by if entry.found_by in ("seed", "sitemap") else "redirect"
        # A guessed sitemap often leads to the front page, which is no guess.
        if entry.kind != "probe" or "sitemap" in target.partition("?")[0].lower():
            lead = Lead(target, entry.priority, entry.depth, found_by, entry.kind, chain, entry.notes)
            lead.is_temporary, lead.is_move = status in _TEMPORARY, entry.has_had_content
            visit.leads.append(lead)


def history_after(visit: Visit, answer: Answer, *, changed: bool) -> History:
    """The URL's history with this visit in it."""
    history = structs.replace(visit.entry.history or History(), visited_at=visit.started, misses=0)
    if visit.entry.history and (previous := visit.entry.history.visited_at):
        history.intervals = [*history.intervals, (visit.started - previous, changed)][-_INTERVALS_KEPT:]
    if answer.status != 304:
        history.etag, history.last_modified = answer.header("etag"), answer.header("last-modified")
        history.body_hash, history.header_terms = short_hash(answer.body), answer.terms
        history.site_terms = site_terms(visit)
    return history


def _not_modified(visit: Visit, answer: Answer, history: History) -> None:
    if answer.terms in (0, history.header_terms):
        visit.history = history_after(visit, answer, changed=False)
        if history.digest:
            visit.end("unchanged", status=304)
        else:
            visit.end("excluded", "sitemap", "It is a sitemap or feed, and has not changed.", status=304)
    else:  # the same bytes on new terms, so read them again
        history.etag = history.last_modified = ""
        visit.repeat("http", "Its headers have changed.", 304)


def _is_same(visit: Visit, answer: Answer, history: History) -> bool:
    before = history.body_hash, history.header_terms, history.site_terms
    return before == (short_hash(answer.body), answer.terms, site_terms(visit))


def _is_gone(visit: Visit) -> bool:
    """One 404 may be a slip, as in the middle of a deployment. A page that was there goes on the second."""
    entry = visit.entry
    return entry.state == "gone" or (entry.cause == "missing" and entry.has_had_content)
