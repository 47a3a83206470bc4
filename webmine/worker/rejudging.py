"""Judging known URLs again when the scope has changed."""

from webmine.frontier.entries import Entry
from webmine.frontier.scope import Scope
from webmine.packing import pack
from webmine.records import Cause, Outcome, Result
from webmine.store.interface import Batch, Store
from webmine.worker.ledger import conclude
from webmine.worker.tours import Tour, begin_tour

JUDGING = "judging"  # the name of the review


def rejudge(store: Store, scope: Scope, now: float) -> int:
    """Every URL at once, for a caller that holds no lease. Gives how many pages it shut out."""
    begin_tour(store, JUDGING, Tour())  # the last review no longer holds, even if its scope comes back
    removed = 0
    for entries in store.scan():
        pages = {entry.key for entry in entries if entry.has_had_content}
        batch = rejudged(entries, scope, now)
        store.commit(batch)
        removed += sum(entry.key in pages and bool(entry.cause) for entry in batch.entries)
    return removed


def rejudged(entries: list[Entry], scope: Scope, now: float) -> Batch:
    """Let in what the scope now admits, and shut out what it refuses."""
    batch, outcomes = Batch(), []
    for entry in entries:
        refusal = scope.refusal(entry.url, entry.depth, filtered=entry.kind == "page")
        cause: Cause = "forgotten" if refusal and scope.forgets(entry.url) else "filter"
        if refusal and entry.cause not in (cause, "forgotten"):
            outcome = _outcome(entry, "excluded", now, cause, refusal)
            if entry.history and entry.history.exact:
                batch.dropped_hashes.append((entry.history.exact, entry.key))
            outcomes += [outcome] if conclude(entry, outcome, None) else []
        elif not refusal and entry.cause in ("filter", "forgotten"):
            outcomes += _readmit(entry, now)
        else:
            continue
        batch.entries.append(entry)
    batch.journal = pack(outcomes) if outcomes else b""
    return batch


def _readmit(entry: Entry, now: float) -> list[Outcome]:
    entry.cause = entry.reason = ""
    if entry.has_had_content:  # the corpus kept it, so it need not be fetched
        entry.state, entry.due = "unchanged", now
        return [_outcome(entry, "unchanged", now)]
    entry.state = "new" if entry.state == "filtered" else entry.state
    entry.enqueue(now)
    return []


def _outcome(entry: Entry, result: Result, now: float, cause: Cause = "", reason: str = "") -> Outcome:
    next_fetch_at = now if result == "unchanged" else None
    return Outcome(
        entry.key, entry.url, result, now, cause, reason, 0, entry.depth, entry.found_by, next_fetch_at
    )
