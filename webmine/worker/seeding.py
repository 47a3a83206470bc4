"""Seeds: they enter the queue, and set the scope."""

import logging
from collections.abc import Callable, Collection

from webmine.frontier.entries import Entry
from webmine.frontier.scope import Rule, Scope
from webmine.store.interface import Batch, Store
from webmine.urls import host_of, key_of
from webmine.worker.visit import Visit

logger = logging.getLogger(__name__)


def change_scope(store: Store, change: Callable[[Scope], Scope]) -> Scope:
    return Scope.decode(store.update_fact("scope", lambda stored: change(Scope.decode(stored)).encode()))


def sow(store: Store, seeds: Collection[str], rule: Rule, now: float, *, keeps_rules: bool = False) -> None:
    """Queue the seeds that are new, or that came to nothing last time."""
    change_scope(store, lambda scope: scope.with_seeds(seeds, rule, keeps_rules=keeps_rules))
    entries = {
        key_of(url): Entry(key_of(url), url, host_of(url), priority=1.0, found_by="seed") for url in seeds
    }
    batch = Batch(offers=list(entries.values()))
    for known in store.entries(entries).values():
        if known.state == "failed" or known.cause in ("trap", "private"):
            known.found_by, known.priority = "seed", 1.0
            batch.entries.append(known)
    for place, entry in enumerate([*batch.entries, *batch.offers]):
        entry.enqueue(now + 1e-6 * place)
    store.commit(batch)
    mark_seeded(store)


def mark_seeded(store: Store) -> None:
    store.update_fact("seeded", lambda _: b"1")


def follow_seed_redirects(store: Store, scope: Scope, visits: list[Visit]) -> Scope | None:
    """The new scope, if a seed has led somewhere that the old one leaves out."""
    moves = [
        (lead.via[0], lead.url)
        for visit in visits
        if visit.entry.found_by == "seed"
        for lead in visit.leads
        if lead.via and lead.via[0] in scope.seeds and not scope.covers_move(lead.via[0], lead.url)
    ]
    for seed, target in moves:
        logger.info("The seed %s leads to %s, so the scope moves with it.", seed, target)
    return change_scope(store, lambda stored: stored.with_redirects(moves)) if moves else None
