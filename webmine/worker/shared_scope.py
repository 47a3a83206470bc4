"""The scope as the store keeps it: one record, and a chain of the seeds that were added since it was written.

A user's command rewrites the record. Seeds that arrive during a crawl, by a redirect or a push, each cost
only their own size, to write and to read. A small head names the record and the chain's latest link.
"""

from collections.abc import Callable

from msgspec import Struct, json
from xxhash import xxh3_128_hexdigest

from webmine.frontier.scope import Rule, Scope
from webmine.store.interface import Store


class _Head(Struct, frozen=True):
    record: str = ""  # its hash
    link: str = ""


class _Link(Struct):
    seeds: dict[str, Rule]
    follows: str


class SharedScope:
    """One process's copy."""

    def __init__(self, store: Store) -> None:
        self.scope = Scope({}, [])
        self._store = store
        self._head = _Head()

    @property
    def version(self) -> str:
        return self._head.record + self._head.link

    def catch_up(self) -> bool:
        """Whether the scope had changed."""
        known, head = self._head, _decode(self._store.fact("scope:head"))
        if head == known:
            return False
        is_rewritten = head.record != known.record
        links = _chain(self._store, head.link, since="" if is_rewritten else known.link)
        if is_rewritten or not links or links[0].follows != known.link:
            self.scope = Scope.decode(self._store.fact("scope"))
        for link in links:
            self.scope.add(link.seeds)
        self._head = head
        return True


def stored_scope(store: Store) -> Scope:
    shared = SharedScope(store)
    shared.catch_up()
    return shared.scope


def add_to_scope(store: Store, seeds: dict[str, Rule]) -> None:
    while seeds and not _append(store, seeds):
        pass  # another worker was quicker


def change_scope(store: Store, change: Callable[[Scope], Scope]) -> Scope:
    """Rewrite the record, with the chain folded into it."""
    folded = _decode(store.fact("scope:head")).link
    links, changed = _chain(store, folded), Scope({}, [])

    def rewrite(stored: bytes | None) -> bytes:
        nonlocal changed
        scope = Scope.decode(stored)
        for link in links:
            scope.add(link.seeds)
        changed = change(scope)
        return changed.encode()

    def announce(stored: bytes | None) -> bytes:
        latest = _decode(stored).link
        return json.encode(_Head(record, "" if latest == folded else latest))

    record = xxh3_128_hexdigest(store.update_fact("scope", rewrite))
    store.update_fact("scope:head", announce)
    return changed


def _append(store: Store, seeds: dict[str, Rule]) -> bool:
    head = _decode(store.fact("scope:head"))
    link = json.encode(_Link(seeds, head.link))
    name = xxh3_128_hexdigest(link)
    store.update_fact(f"scope:{name}", lambda _: link)
    new = json.encode(_Head(head.record, name))
    return store.update_fact("scope:head", lambda old: old if old and _decode(old) != head else new) == new


def _chain(store: Store, name: str, since: str = "") -> list[_Link]:
    """Oldest first, from the one after `since`; from the start if it is not there, as when Redis lost it."""
    links = []
    while name not in ("", since) and (stored := store.fact(f"scope:{name}")):
        links.append(json.decode(stored, type=_Link))
        name = links[-1].follows
    return links[::-1]


def _decode(stored: bytes | None) -> _Head:
    return json.decode(stored or b"{}", type=_Head)
