"""Folding copies into their originals.

A page's standing depends only on pages of better rank: it is a copy of the best original that it is like,
among its buckets' leaders and their originals. So the result is a function of the live pages, whatever
order they came in, and pages can be judged in order of rank.
"""

import heapq
from functools import lru_cache

from webmine.corpus import likeness
from webmine.corpus.buckets import Buckets
from webmine.corpus.corpus import Corpus
from webmine.corpus.likeness import Signature, are_alike
from webmine.records import Fingerprint

_FEW_PAGES = 200  # up to here, it is quicker to look for a reason to start LSH than to start it
_BANDED_AT_ONCE = 1000


class Folding:
    """Call `add` and `remove` as pages come and go, and `settle` before the transaction ends."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._db = corpus, corpus.db
        self._buckets = Buckets(corpus.db)
        self._added: set[int] = set()
        self._unplaced: set[int] = set()  # in no bucket until `settle`
        self._claims_in_doubt: set[int | None] = set()
        self._orphans: set[int] = set()  # copies whose original changed or went

    def add(self, page_id: int, fingerprint: Fingerprint) -> None:
        """The page's row is up to date, and says that it is indexed."""
        if not fingerprint.exact:
            return
        title = self._corpus.value("SELECT title FROM pages WHERE id = ?", page_id)
        exact, shingles = fingerprint.exact, fingerprint.shingles
        bands = b"" if shingles < likeness.LEAST_SHINGLES else None
        identity = likeness.identity_of(exact, title)
        self._db.execute(
            "INSERT INTO signatures (page, exact, shingles, minhash, identity, bands, claim)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (page_id, exact, shingles, fingerprint.minhash, identity, bands, likeness.SILENT),
        )
        self._added.add(page_id)
        self._unplaced.add(page_id)

    def remove(self, page_id: int) -> None:
        if (signature := self._buckets.signature(page_id)) is None:
            return
        self._unplace(signature)
        self._db.execute("DELETE FROM signatures WHERE page = ?", (page_id,))
        vouchers = self._db.execute(
            "UPDATE signatures SET vouches_for = NULL WHERE vouches_for = ? RETURNING page", (page_id,)
        )
        self._claims_in_doubt.update([page for (page,) in vouchers], [signature.vouches_for])

    def settle(self) -> None:
        self._weigh_canonicals()
        self._band()
        ranked = sorted(self._ranked(self._unplaced))
        following, changed = self._buckets.join(page for _, page in ranked)
        # A page that leads all its buckets is an original, as a new one is already taken to be.
        self._judge(
            following | self._buckets.members(changed) | self._orphans | (self._unplaced - self._added)
        )
        for pages in (self._added, self._unplaced, self._claims_in_doubt, self._orphans):
            pages.clear()

    def _unplace(self, signature: Signature) -> None:
        if signature.page not in self._unplaced:
            self._unplaced.add(signature.page)
            self._buckets.leave(signature)
            copies = self._db.execute("SELECT id FROM pages WHERE duplicate_of = ?", (signature.page,))
            self._orphans.update(page for (page,) in copies)

    def _weigh_canonicals(self) -> None:
        for added in filter(None, map(self._buckets.signature, self._added)):
            if added.canonical:
                self._claims_in_doubt.add(added.page)
                self._vouch(added, self._buckets.signature(added.canonical))
            for claimant in self._buckets.signatures("canonical = ?", added.page):
                self._vouch(claimant, added)
        for signature in filter(None, map(self._buckets.signature, self._claims_in_doubt)):
            if (claim := self._claim(signature)) != signature.claim:
                self._unplace(signature)
                self._db.execute("UPDATE signatures SET claim = ? WHERE page = ?", (claim, signature.page))

    def _vouch(self, claimant: Signature, named: Signature | None) -> None:
        if named and named.page != claimant.page and are_alike(claimant, named):
            self._db.execute(
                "UPDATE signatures SET vouches_for = ? WHERE page = ?", (named.page, claimant.page)
            )
            self._claims_in_doubt.update((claimant.page, named.page))

    def _claim(self, signature: Signature) -> int:
        if signature.vouches_for:
            return likeness.NAMES_ANOTHER
        if self._corpus.value("SELECT 1 FROM signatures WHERE vouches_for = ? LIMIT 1", signature.page):
            return likeness.NAMED_BY_A_COPY
        return likeness.NAMES_ITSELF if signature.canonical == signature.page else likeness.SILENT

    def _band(self) -> None:
        """Give pages their LSH buckets, from the first time that there may be something to find."""
        while waiting := list(self._buckets.signatures("bands IS NULL LIMIT ?", _BANDED_AT_ONCE)):
            if not self._corpus.fact("lsh_started"):
                if len(waiting) <= _FEW_PAGES and not likeness.may_hold_near_copies(waiting):
                    return
                self._corpus.set_fact("lsh_started", True)
            for signature, bands in zip(waiting, likeness.bands_of(waiting), strict=True):
                self._unplace(signature)
                self._db.execute("UPDATE signatures SET bands = ? WHERE page = ?", (bands, signature.page))

    def _ranked(self, pages: set[int]) -> list[tuple[tuple[int, int, str], int]]:
        return [(each.rank, each.page) for each in filter(None, map(self._buckets.signature, pages))]

    def _judge(self, pages: set[int]) -> None:
        known = lru_cache(maxsize=4096)(self._buckets.signature)
        # A leader's standing is final by the time that a follower asks for it.
        original_of = lru_cache(maxsize=4096)(lambda page: known(self._standing(page)[0] or page))
        queue = sorted(self._ranked(pages))
        while queue:
            signature = known(heapq.heappop(queue)[1])
            assert signature
            leaders = self._buckets.leaders(signature)
            twin = leaders[signature.identity]
            others = {twin} if twin != signature.page else set(leaders.values()) - {signature.page}
            candidates = sorted(filter(None, map(original_of, others)), key=lambda each: each.rank)
            original = next((each.page for each in candidates if are_alike(signature, each)), None)
            if self._stand(signature.page, original, original == twin) or signature.page in self._orphans:
                led = (bucket for bucket, leader in leaders.items() if leader == signature.page)
                followers = self._buckets.members(led) - pages
                pages |= followers
                for entry in self._ranked(followers):
                    heapq.heappush(queue, entry)

    def _standing(self, page_id: int) -> tuple[int | None, bool]:
        return self._db.execute(
            "SELECT duplicate_of, exact_copy FROM pages WHERE id = ?", (page_id,)
        ).fetchone()

    def _stand(self, page_id: int, original: int | None, exact: bool) -> bool:
        """Record a page's standing. Whether that changed it."""
        old = self._standing(page_id)
        if old == (original, exact):
            return False
        self._db.execute(
            "UPDATE pages SET state = ?, duplicate_of = ?, exact_copy = ? WHERE id = ?",
            ("duplicate" if original else "indexed", original, exact, page_id),
        )
        self._corpus.mark([page_id], content=True)
        self._corpus.mark([page for page, lends in (old, (original, exact)) if page and lends], content=False)
        return True
