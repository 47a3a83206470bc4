"""A corpus made from pages in memory, through the real parser and intake, with no crawl."""

import time

from webmine.content import read_document
from webmine.content.fingerprints import fingerprint
from webmine.corpus.intake import Intake
from webmine.packing import compress
from webmine.records import Outcome
from webmine.urls import key_of


def fetched(url, body, content_type="text/html; charset=utf-8", at=None, **fields):
    body = body.encode() if isinstance(body, str) else body
    page = read_document(url, body, {"content-type": [content_type]})
    return ended(
        url,
        "fetched",
        at,
        status=200,
        page=page,
        fingerprint=fingerprint(page.text),
        headers=[("Content-Type", content_type)],
        body=b"" if page.noarchive else compress(body),
        **fields,
    )


def ended(url, result, at=None, **fields):
    return Outcome(key_of(url), url, result, at or time.time(), **fields)


def take(corpus, outcomes):
    with corpus.transaction():
        Intake(corpus).take(list(outcomes))
