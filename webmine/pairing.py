"""A store feeds one corpus. The journal is trimmed as it is read, so a second would take pages for good."""

import secrets
import socket
import time

from msgspec import Struct, json

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.frontier.entries import History
from webmine.store.interface import Batch, Store

_FACT = "corpus"


class _Partner(Struct):
    identity: str
    place: str  # for people: a folder may be moved


def check_pairing(store: Store, corpus: Corpus) -> bool:
    """Whether the store has a corpus yet. Raises if that is another one."""
    stored = store.fact(_FACT)
    if stored and (partner := json.decode(stored, type=_Partner)).identity != corpus.fact("identity"):
        elsewhere = (
            "Pass that folder as --dir. If it is lost" if store.is_shared else "Put it back. Failing that"
        )
        raise WebmineError(
            f"This crawl's pages are in another corpus, last seen as {partner.place}."
            f" {elsewhere}, `webmine index --take-over` queues every page to be fetched again."
        )
    return bool(stored)


def pair(store: Store, corpus: Corpus) -> None:
    """Before the corpus takes anything from the store."""
    if not check_pairing(store, corpus):
        ours = _introduction(corpus)
        store.update_fact(_FACT, lambda stored: stored or ours)
        check_pairing(store, corpus)


def take_over(store: Store, corpus: Corpus) -> int:
    """Make this the store's corpus. Gives how many URLs are queued again, as only the old one knew them."""
    if store.workers():
        raise WebmineError("The crawl is running. Stop its workers first; they can resume afterwards.")
    queued, now = 0, time.time()
    for entries in store.scan():
        visited = [
            it for it in entries if it.state not in ("new", "filtered", "absent") and it.kind != "request"
        ]
        again = [it for it in visited if it.cause not in ("filter", "forgotten")]
        for entry in visited:
            # With validators the visit would only confirm the page; with no history it could pass for a trap.
            entry.history = entry.history and History(exact=entry.history.exact)
        for entry in again:
            entry.enqueue(now)
        store.commit(Batch(entries=visited))
        queued += len(again)
    ours = _introduction(corpus)
    store.update_fact(_FACT, lambda _: ours)
    return queued


def _introduction(corpus: Corpus) -> bytes:
    if not corpus.fact("identity"):
        corpus.set_fact("identity", secrets.token_hex(16))
    return json.encode(
        _Partner(corpus.fact("identity"), f"{socket.gethostname()}:{corpus.folder.corpus_file}")
    )
