"""Seeds: they enter the queue, and set the scope."""

import logging
from collections.abc import Callable, Collection, Container, Sequence

from webmine.frontier.entries import Entry
from webmine.frontier.scope import Rule, Scope
from webmine.store.interface import Batch, Store
from webmine.urls import host_of, key_of, origin_of
from webmine.worker.shared_scope import add_to_scope, change_scope
from webmine.worker.visit import Visit

logger = logging.getLogger(__name__)

_MENDABLE = ("trap", "private", "robots", "javascript", "type", "noindex")
_BATCH = 2000


def sow(
    store: Store,
    seeds: Sequence[str],
    rule: Rule,
    now: float,
    meanwhile: Callable[[], None] = lambda: None,
    logins: Container[str] = (),
) -> list[Entry]:
    """Queue the seeds, under this rule. Gives the known URLs that are to be fetched again.

    `logins` are the origins that this run has credentials for.
    """
    earlier: Collection[str] = ()

    def with_seeds(scope: Scope) -> Scope:
        nonlocal earlier
        earlier = scope.seeds
        return scope.with_seeds(seeds, rule)

    change_scope(store, with_seeds)
    again = []
    for start in range(0, len(seeds), _BATCH):
        meanwhile()
        again += _queue(store, seeds[start : start + _BATCH], rule, earlier, logins, now + 1e-6 * start)
    mark_seeded(store)
    return again


def sow_pushed(store: Store, scope: Scope, seeds: Sequence[str], rule: Rule, now: float) -> None:
    """As `sow`, but the rule is only for the seeds that have none yet."""
    unruled = [seed for seed in seeds if not scope.names(host_of(seed)) or scope.refusal(seed, 0)]
    add_to_scope(store, dict.fromkeys(unruled, rule))
    _queue(store, seeds, rule, scope.seeds, (), now)
    mark_seeded(store)


def _queue(
    store: Store,
    seeds: Sequence[str],
    rule: Rule,
    earlier: Container[str],
    logins: Container[str],
    now: float,
) -> list[Entry]:
    entries = (Entry(key_of(url), url, host_of(url), priority=1.0, found_by="seed") for url in seeds)
    offers = {entry.key: entry for entry in entries}
    wanted: dict[str, Entry] = {}
    for known in reversed(_with_their_targets(store, offers)):
        # A redirect may have led to a login, or to a notice of maintenance that is now gone.
        is_doubtful = known.redirect_to and (
            key_of(known.redirect_to) in wanted or origin_of(known.url) in logins
        )
        if is_doubtful or _is_worth_another_visit(known, rule, earlier, is_given=known.key in offers):
            wanted[known.key] = known
    again = list(reversed(wanted.values()))
    for known in again:
        known.found_by, known.priority, known.depth, known.kind = "seed", 1.0, 0, "page"
        if known.history:  # so that its links are read again
            known.history.forget_bytes()
    for place, entry in enumerate([*again, *offers.values()]):
        entry.enqueue(now + 1e-6 * place)
    store.commit(Batch(entries=again, offers=list(offers.values())))
    return again


def _with_their_targets(store: Store, keys: Collection[str]) -> list[Entry]:
    """Those that are known, and every URL that they redirect through."""
    found: dict[str, Entry] = {}
    while keys:
        found |= (hop := store.entries(keys))
        keys = {key_of(entry.redirect_to) for entry in hop.values() if entry.redirect_to} - found.keys()
    return list(found.values())


def _is_worth_another_visit(known: Entry, rule: Rule, earlier_seeds: Container[str], is_given: bool) -> bool:
    came_to_nothing = known.state in ("failed", "gone") or known.cause in _MENDABLE
    # As a seed, a redirect moves the scope, and a page's links are a step nearer.
    is_promoted = is_given and known.found_by != "seed" and known.url not in earlier_seeds
    return came_to_nothing or (is_promoted and (known.state == "redirected" or rule.depth is not None))


def mark_seeded(store: Store) -> None:
    store.update_fact("seeded", lambda _: b"1")


def follow_seed_redirects(store: Store, scope: Scope, visits: list[Visit]) -> bool:
    """Whether a seed has led somewhere that the scope left out."""
    moves = {
        lead.url: scope.rule_after_move(lead.via[0], lead.url)
        for visit in visits
        if visit.entry.found_by == "seed" and visit.outcome and visit.outcome.result == "redirected"
        for lead in visit.leads
        if lead.via and lead.via[0] in scope.seeds and not scope.covers_move(lead.via[0], lead.url)
    }
    for target, rule in moves.items():
        logger.info("The seed %s leads to %s, so the scope moves with it.", rule.moved_from, target)
    add_to_scope(store, moves)
    return bool(moves)
