"""Replies and readings that the freshness tests share."""

from datetime import datetime
from zlib import crc32

from tests.sites import Reply, page, prose
from webmine.store import open_store
from webmine.store.interface import Batch


def tagged(body, **fields):
    """A reply with an ETag, which answers 304 to a request that has it."""
    etag = f'"{crc32(body.encode())}"'
    headers = {"ETag": etag, **fields.pop("headers", {})}

    def reply(request):
        is_known = request.headers.get("If-None-Match") == etag
        return Reply("" if is_known else body, 304 if is_known else 200, headers, **fields)

    return reply


def about(word, *links):
    """A page that only this word finds."""
    return page(word.title(), *links, text=f"{word} {prose(word)}")


def urlset(site, dates):
    """A sitemap of paths, each with its lastmod or None."""
    entries = "".join(
        f"<url><loc>{site.url(path)}</loc>{f'<lastmod>{date}</lastmod>' if date else ''}</url>"
        for path, date in dates.items()
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def intervals(crawl):
    """By URL, the seconds from each page's latest visit to its next, as `export pages` has them."""
    read = datetime.fromisoformat
    return {
        it["url"]: (read(it["next_fetch_at"]) - read(it["fetched_at"])).total_seconds()
        for it in crawl.export("pages")
    }


def make_due(crawl, *urls):
    """In place of waiting for hours."""
    with open_store(crawl.folder) as store:
        entries = list(store.entries(urls).values())
        for entry in entries:
            entry.settled_at -= entry.wait
            entry.due = entry.settled_at + entry.wait
        store.commit(Batch(entries=entries))
