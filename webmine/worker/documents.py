"""Reading an answer's body, as a page or as a sitemap, and ending the visit with what it held."""

from collections.abc import Iterator

from webmine.content import is_readable, read_document
from webmine.content.sitemaps import Sitemap, read_sitemap
from webmine.dates import read_date
from webmine.errors import UnreadableError
from webmine.frontier.revisit import SITEMAP_PRIORITY
from webmine.packing import compress
from webmine.records import Fingerprint, Page
from webmine.worker.answers import Answer, history_after, redirect, short_hash, site_terms
from webmine.worker.listings import listing_history
from webmine.worker.visit import Lead, Visit

_SITEMAP_NESTING = 5
_UNSTORED_HEADERS = frozenset(
    {"set-cookie", "set-cookie2", "authorization", "authentication-info", "www-authenticate"}
    | {"content-encoding", "content-length", "transfer-encoding"}  # the body is stored decoded
)


def link_priority(depth: int) -> float:
    """Breadth first."""
    return 0.1 + 0.7 / (1 + depth / 4)


def refuse_type(visit: Visit, content_type: str) -> bool:
    """End the visit if a body of this type would be of no use. Whether it ended."""
    if is_readable(_type_of(visit, content_type)) or _may_be_sitemap(visit, content_type):
        return False
    _exclude_type(visit, content_type)
    return True


def read_body(visit: Visit, answer: Answer, agent: str) -> Page | None:
    """The page, if the answer is one. Otherwise the visit has ended."""
    entry, content_type = visit.entry, _type_of(visit, answer.header("content-type"))
    try:
        if _may_be_sitemap(visit, content_type) and (sitemap := read_sitemap(entry.url, answer.body)):
            visit.leads += _listed(visit, sitemap)
            visit.history = listing_history(visit, answer, sitemap)
            reason = (
                f"It is a {'feed' if sitemap.kind == 'feed' else 'sitemap'} of {len(sitemap.entries)} URLs."
            )
            visit.end("excluded", "sitemap", reason, status=answer.status)
            return None
        if entry.kind != "page" and "html" in content_type and (entry.via or entry.found_by == "feed"):
            # As when a feed is switched off. The page must pass the filters, so it is queued afresh.
            entry.kind, entry.depth = "page", max(entry.depth, 1)
            visit.repeat("redirect", "It was taken for a sitemap or feed.")
            return None
        if entry.kind != "page" or not is_readable(content_type):
            _exclude_type(visit, content_type)
            return None
        page = read_document(
            entry.url, answer.body, {**answer.headers, "content-type": [content_type]}, agent
        )
    except UnreadableError as error:
        visit.end("failed", "limit", str(error), status=answer.status)
        return None
    if page.refresh:
        redirect(visit, page.refresh, answer.status)
        return None
    page.opt_out = sorted({*page.opt_out, *site_terms(visit)})
    return page


def feed_leads(visit: Visit, page: Page) -> Iterator[Lead]:
    """Only the feeds of front pages: every post has one of its own, for its comments."""
    if visit.entry.depth <= 1 and visit.entry.found_by not in ("sitemap", "feed"):
        yield from (Lead(url, link_priority(visit.entry.depth), 0, "feed", "sitemap") for url in page.feeds)


def end_with_page(visit: Visit, answer: Answer, page: Page, fingerprint: Fingerprint) -> None:
    entry, status = visit.entry, answer.status
    if page.noindex:
        reason = "It is marked noindex, by a robots meta tag or an X-Robots-Tag header."
        return visit.end(
            "excluded",
            "noindex",
            reason,
            status=status,
            page=Page(anchors=page.anchors),
            fingerprint=fingerprint,
        )
    if page.needs_javascript:
        reason = "It has no text without JavaScript, which the crawler does not run."
        return visit.end("excluded", "javascript", reason, status=status, page=Page(anchors=page.anchors))
    # The template is left out, so that a clock in the footer is no change.
    substance = (fingerprint.exact, page.title, page.canonical, page.language, page.noarchive, page.opt_out)
    digest = short_hash(repr(substance).encode())
    changed = entry.history is None or entry.history.digest != digest
    visit.history = history_after(visit, answer, changed=changed)
    visit.history.digest, visit.history.exact = digest, fingerprint.exact
    if page.expires:  # so the same bytes must be read again
        visit.history.forget_bytes()
    if not changed:
        return visit.end("unchanged", status=status, page=Page(anchors=page.anchors), fingerprint=fingerprint)
    return visit.end(
        "fetched",
        status=status,
        modified_at=read_date(modified) if (modified := answer.header("last-modified")) else None,
        page=page,
        fingerprint=fingerprint,
        headers=[
            (name, value)
            for name, values in answer.headers.items()
            if name not in _UNSTORED_HEADERS
            for value in values
        ],
        body=b"" if page.noarchive else compress(answer.body),
    )


def _type_of(visit: Visit, content_type: str) -> str:
    """File servers often call a PDF mere bytes."""
    is_pdf = "octet-stream" in content_type and visit.entry.url.partition("?")[0].lower().endswith(".pdf")
    return "application/pdf" if is_pdf else content_type


def _may_be_sitemap(visit: Visit, content_type: str) -> bool:
    media_type = content_type.partition(";")[0].strip().lower()
    is_xml = media_type.endswith(("/xml", "/rss+xml", "/atom+xml", "/rdf+xml"))
    return visit.entry.kind != "page" or is_xml or visit.entry.url.endswith((".xml.gz", "/sitemap.txt"))


def _exclude_type(visit: Visit, content_type: str) -> None:
    wanted = "HTML, plain text or PDF" if visit.entry.kind == "page" else "a sitemap or feed"
    visit.end(
        "excluded", "type", f"Its type is {content_type.partition(';')[0][:80]}, not {wanted}.", status=200
    )


def _listed(visit: Visit, sitemap: Sitemap) -> list[Lead]:
    if sitemap.kind != "index":
        depth = visit.entry.depth + 1
        source = "feed" if sitemap.kind == "feed" else "sitemap"
        # Behind the pages that links reach at this depth, which a person thought worth linking to.
        priority = link_priority(depth) - 1e-4
        return [Lead(it.url, priority, depth, source, lastmod=it.lastmod) for it in sitemap.entries]  # type: ignore[arg-type]
    nesting = visit.entry.notes.get("nesting", 0) + 1
    if nesting > _SITEMAP_NESTING:
        raise UnreadableError(f"Sitemap indexes are nested more than {_SITEMAP_NESTING} deep, the limit.")
    return [
        Lead(
            it.url, SITEMAP_PRIORITY, 0, "sitemap", "sitemap", notes={"nesting": nesting}, lastmod=it.lastmod
        )
        for it in sitemap.entries
    ]
