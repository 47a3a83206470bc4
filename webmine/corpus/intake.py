"""Taking outcomes into the corpus."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import msgpack

from webmine.corpus.corpus import Corpus
from webmine.corpus.duplicates import Folding
from webmine.corpus.links import LinkWriter
from webmine.packing import compress, pack
from webmine.records import RESCHEDULED, Fingerprint, Outcome

VISITS_KEPT = 20
CHANGES_KEPT = 10
_HOUR = 3600
_LIVE = ("indexed", "duplicate")


class Intake:
    """The corpus's one writer of pages. Call `take` in a transaction, and make a new one if that fails."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._db = corpus.db
        self._links = LinkWriter(corpus)
        self._folding = Folding(corpus)

    def take(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.cause == RESCHEDULED:
                self._update(self._links.id_of(outcome.url, outcome.key), next_fetch_at=outcome.next_fetch_at)
            else:
                self._take(outcome)
        self._folding.settle()
        self._count([outcome for outcome in outcomes if outcome.cause != RESCHEDULED])

    def _take(self, outcome: Outcome) -> None:
        old = self._corpus.page(self._links.id_of(outcome.url, outcome.key))
        page_id, was_live = old["id"], old["state"] in _LIVE
        self._update(
            page_id,
            cause=outcome.cause,
            reason=outcome.reason,
            status=outcome.status,
            depth=outcome.depth,
            found_by=old["found_by"] or outcome.found_by,
            next_fetch_at=outcome.next_fetch_at,
        )
        if outcome.result == "fetched":
            self._store(old, outcome)
        elif outcome.result == "unchanged":
            self._confirm(old, outcome)
        elif not _is_outage(old, outcome):
            self._withdraw(old, outcome)
            if was_live:
                self._note_change(page_id, outcome.at, "gone")
        self._note_visit(old, outcome)

    def _store(self, old: sqlite3.Row, outcome: Outcome) -> None:
        page, fingerprint, page_id = outcome.page, outcome.fingerprint, old["id"]
        assert page and fingerprint
        if old["state"] in _LIVE:
            old_text = self._corpus.value("SELECT text FROM contents WHERE id = ?", page_id)
            self._note_change(page_id, outcome.at, "changed", None if page.noarchive else old_text)
            self._folding.remove(page_id)
        else:
            self._note_change(page_id, outcome.at, "new")
        self._db.execute(
            "INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                page_id,
                msgpack.encode(fingerprint),
                "\n".join(page.headings),
                compress(page.text.encode()),
                pack(page.anchors),
                msgpack.encode(outcome.headers),
                outcome.body,
            ),
        )
        self._update(
            page_id,
            url=outcome.url,
            title=page.title,
            filetype=page.filetype,
            language=page.language,
            opt_out=",".join(page.opt_out),
            noarchive=page.noarchive,
            fetched_at=outcome.at,
            changed_at=outcome.at,
            modified_at=outcome.modified_at,
            canonical=self._links.id_of(page.canonical) if page.canonical else None,
        )
        self._links.replace(page_id, page.anchors)
        self._enter(old, "indexed")
        self._folding.add(page_id, fingerprint)

    def _confirm(self, old: sqlite3.Row, outcome: Outcome) -> None:
        page_id = old["id"]
        if outcome.status:
            self._update(page_id, fetched_at=outcome.at)
        if old["state"] not in _LIVE:
            self._restore(old, outcome)
        if outcome.page and self._links.replace(page_id, outcome.page.anchors):
            self._db.execute(
                "UPDATE contents SET anchors = ? WHERE id = ?", (pack(outcome.page.anchors), page_id)
            )

    def _restore(self, old: sqlite3.Row, outcome: Outcome) -> None:
        """Bring back a page that a filter had shut out."""
        if fingerprint := self._corpus.value("SELECT fingerprint FROM contents WHERE id = ?", old["id"]):
            self._links.replace(old["id"], self._corpus.anchors(old["id"]))
            self._enter(old, "indexed")
            self._folding.add(old["id"], msgpack.decode(fingerprint, type=Fingerprint))
            self._note_change(old["id"], outcome.at, "new")

    def _withdraw(self, old: sqlite3.Row, outcome: Outcome) -> None:
        page_id = old["id"]
        if old["state"] in _LIVE:
            self._folding.remove(page_id)
        if outcome.cause != "filter":
            self._db.execute("DELETE FROM contents WHERE id = ?", (page_id,))
            self._db.execute("UPDATE changes SET old_text = NULL WHERE page = ?", (page_id,))
        if outcome.cause == "forgotten":
            self._update(page_id, title="")
        self._links.replace(page_id, outcome.page.anchors if outcome.page else [])
        self._enter(
            old, outcome.result, self._links.id_of(outcome.redirect_to) if outcome.redirect_to else None
        )

    def _enter(self, old: sqlite3.Row, state: str, redirect_to: int | None = None) -> None:
        self._update(old["id"], state=state, redirect_to=redirect_to, duplicate_of=None, exact_copy=False)
        if state == "indexed" or old["state"] in _LIVE:
            self._corpus.mark([old["id"]], content=True)
        if redirect_to != old["lends_to"]:
            self._corpus.mark(filter(None, (redirect_to, old["lends_to"])), content=False)

    def _update(self, page_id: int, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._db.execute(f"UPDATE pages SET {assignments} WHERE id = ?", (*columns.values(), page_id))

    def _note_visit(self, old: sqlite3.Row, outcome: Outcome) -> None:
        row = (old["id"], outcome.at, outcome.result, outcome.status, outcome.reason)
        self._db.execute("INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?)", row)
        if old["state"] != "unknown":
            self._keep_latest("visits", old["id"], VISITS_KEPT)

    def _note_change(self, page_id: int, at: float, kind: str, old_text: bytes | None = None) -> None:
        self._db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", (page_id, at, kind, old_text))
        if kind != "new":
            self._keep_latest("changes", page_id, CHANGES_KEPT)

    def _keep_latest(self, table: str, page_id: int, count: int) -> None:
        self._db.execute(
            f"DELETE FROM {table} WHERE page = :page"
            f" AND at <= (SELECT at FROM {table} WHERE page = :page ORDER BY at DESC LIMIT 1 OFFSET :count)",
            {"page": page_id, "count": count},
        )

    def _count(self, outcomes: Sequence[Outcome]) -> None:
        counts = Counter((int(outcome.at), outcome.result) for outcome in outcomes)
        if not counts:
            return
        past = self._db.execute(
            f"DELETE FROM activity WHERE at < ? AND at % {_HOUR} RETURNING *", (max(counts)[0] - _HOUR,)
        )
        for at, result, count in past:
            counts[at - at % _HOUR, result] += count
        self._db.executemany(
            "INSERT INTO activity VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            ((at, result, count) for (at, result), count in counts.items()),
        )


def _is_outage(old: sqlite3.Row, outcome: Outcome) -> bool:
    """A failure removes neither a page nor a redirect, unless the redirect itself proves broken."""
    is_standing = old["state"] in _LIVE or (old["state"] == "redirected" and outcome.cause != "redirect")
    return outcome.result == "failed" and is_standing
