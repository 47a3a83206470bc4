"""Seeds: they enter the queue, and set the scope."""

import logging
from collections.abc import Callable, Collection

from msgspec import structs

from webmine.frontier.entries import Entry
from webmine.frontier.scope import Rule, Scope
from webmine.store.interface import Batch, Store
from webmine.urls import host_of, key_of
from webmine.worker.visit import Visit

logger = logging.getLogger(__name__)

_MENDABLE = ("trap", "private", "robots", "javascript", "type")


def change_scope(store: Store, change: Callable[[Scope], Scope]) -> Scope:
    return Scope.decode(store.update_fact("scope", lambda stored: change(Scope.decode(stored)).encode()))


def sow(
    store: Store, seeds: Collection[str], rule: Rule, now: float, *, keeps_rules: bool = False
) -> list[Entry]:
    """Queue the seeds. Gives those that were known, and are to be fetched again."""
    earlier = Scope.decode(store.fact("scope")).seeds
    change_scope(store, lambda scope: scope.with_seeds(seeds, rule, keeps_rules=keeps_rules))
    offers = {
        key_of(url): Entry(key_of(url), url, host_of(url), priority=1.0, found_by="seed") for url in seeds
    }
    again = [
        known for known in store.entries(offers).values() if _is_worth_another_visit(known, rule, earlier)
    ]
    for known in again:
        known.found_by, known.priority, known.depth = "seed", 1.0, 0
        if known.history:  # so that its links are read again
            known.history = structs.replace(known.history, etag="", last_modified="", body_hash=0)
    for place, entry in enumerate([*again, *offers.values()]):
        entry.enqueue(now + 1e-6 * place)
    store.commit(Batch(entries=again, offers=list(offers.values())))
    mark_seeded(store)
    return again


def _is_worth_another_visit(known: Entry, rule: Rule, earlier_seeds: Collection[str]) -> bool:
    came_to_nothing = known.state in ("failed", "gone") or known.cause in _MENDABLE
    # As a seed, a redirect moves the scope, and a page's links are a step nearer.
    is_promoted = known.found_by != "seed" and known.url not in earlier_seeds
    return came_to_nothing or (is_promoted and (known.state == "redirected" or rule.depth is not None))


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
