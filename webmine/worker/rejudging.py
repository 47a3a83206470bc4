"""Judging known URLs again when the scope has changed."""

from xxhash import xxh3_64_digest

from webmine.frontier.entries import Entry
from webmine.frontier.scope import Scope
from webmine.packing import pack
from webmine.records import Outcome, Result
from webmine.store.interface import Batch, Store
from webmine.worker.ledger import conclude


def stamp_of(scope: Scope) -> bytes:
    return xxh3_64_digest(scope.encode())


def rejudge(store: Store, scope: Scope, now: float) -> int:
    """Let in what the scope now admits, and shut out what it refuses. Gives how many pages it shut out."""
    removed = 0
    for entries in store.scan():
        batch, outcomes = Batch(), []
        for entry in entries:
            had_content = bool(entry.history and entry.history.digest)
            refusal = scope.refusal(entry.url, entry.depth, filtered=entry.kind == "page")
            cause = "forgotten" if scope.forgets(entry.url) else "filter"
            if refusal and entry.cause not in (cause, "forgotten"):
                outcome = _outcome(entry, "excluded", now, cause, refusal)
                if entry.history and entry.history.exact:
                    batch.dropped_hashes.append((entry.history.exact, entry.key))
                outcomes += [outcome] if conclude(entry, outcome, None) else []
                removed += had_content
            elif not refusal and entry.cause in ("filter", "forgotten"):
                outcomes += _readmit(entry, had_content, now)
            else:
                continue
            batch.entries.append(entry)
        batch.journal = pack(outcomes) if outcomes else b""
        store.commit(batch)
    store.update_fact("judged", lambda _: stamp_of(scope))
    return removed


def _readmit(entry: Entry, has_content: bool, now: float) -> list[Outcome]:
    entry.cause = entry.reason = ""
    if has_content:  # the corpus kept it, so it need not be fetched
        entry.state, entry.due = "unchanged", now
        return [_outcome(entry, "unchanged", now)]
    entry.state = "new" if entry.state == "filtered" else entry.state
    entry.enqueue(now)
    return []


def _outcome(entry: Entry, result: Result, now: float, cause: str = "", reason: str = "") -> Outcome:
    next_fetch_at = now if result == "unchanged" else None
    return Outcome(
        entry.key, entry.url, result, now, cause, reason, 0, entry.depth, entry.found_by, next_fetch_at
    )
