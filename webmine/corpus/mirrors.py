"""Mirrors: sites that serve another's pages at the same paths. Links to either count for the original."""

from collections import Counter, defaultdict

from webmine.corpus.corpus import Corpus
from webmine.urls import path_of

LEAST_SHARED = 3
LEAST_SHARE = 0.6  # of the mirror's pages
_MOST_SITES = 50  # a page that more sites share, such as a server's default page, is no evidence


def update_mirrors(corpus: Corpus) -> None:
    """Find the mirrors afresh in the caller's transaction, marking the pages that gain or lose in-links."""
    db = corpus.db
    old_sites, old_twins = mirrored_sites(corpus), set(db.execute("SELECT * FROM twins"))
    db.execute("DELETE FROM mirrors")
    db.executemany("INSERT INTO mirrors VALUES (?, ?, ?, ?)", _find_mirrors(corpus))
    sites = mirrored_sites(corpus)
    twins = _find_twins(corpus) if sites else set()
    db.executemany("DELETE FROM twins WHERE page = ? AND original = ?", old_twins - twins)
    db.executemany("INSERT INTO twins VALUES (?, ?)", twins - old_twins)
    corpus.mark({page for pair in old_twins ^ twins for page in pair}, content=False)
    if sites != old_sites:  # a mirror's links no longer count as another site's, wherever they lead
        db.execute("INSERT OR IGNORE INTO marks SELECT id, 0 FROM pages WHERE searchable")


def mirrored_sites(corpus: Corpus) -> dict[str, str]:
    """Each mirror, and the site that it mirrors."""
    return dict(corpus.db.execute("SELECT site, original FROM mirrors"))


def credits(corpus: Corpus) -> dict[int, int]:
    """For each URL that lends its in-links on, the page at the end of its redirects, copies and mirrors."""
    steps = dict(corpus.db.execute("SELECT page, original FROM twins"))
    steps.update(corpus.db.execute("SELECT id, lends_to FROM pages WHERE lends_to IS NOT NULL"))
    ends: dict[int, int] = {}
    for start in steps:
        passed, page = set(), start
        while page in steps and page not in passed and page not in ends:
            passed.add(page)
            page = steps[page]
        ends.update(dict.fromkeys(passed, ends.get(page, page)))
    return {lender: end for lender, end in ends.items() if end not in steps}  # a loop ends nowhere


def _find_mirrors(corpus: Corpus) -> list[tuple[str, str, int, int]]:
    shared, originals = _shared_pages(corpus)
    if not shared:
        return []
    sizes = dict(
        corpus.db.execute(
            "SELECT site, count(*) FROM pages WHERE state IN ('indexed', 'duplicate') GROUP BY site"
        )
    )
    # The original is the site that folding chose most often. A mirror of a mirror is one of the original.
    found: dict[str, tuple[str, str, int, int]] = {}
    precedence = {site: (-originals[site], len(site), site) for site in sizes}
    for site, other in sorted(shared, key=lambda pair: (precedence[pair[0]], precedence[pair[1]])):
        count = shared[site, other]
        is_mirror = count >= max(LEAST_SHARED, LEAST_SHARE * sizes[site])
        if is_mirror and precedence[other] < precedence[site] and site not in found:
            found[site] = (site, found[other][1] if other in found else other, count, sizes[site])
    return list(found.values())


def _shared_pages(corpus: Corpus) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """How many pages each two sites have alike at the same path, and how many of those each site won."""
    holders = defaultdict(set)
    winners = {}
    for original, original_site, original_key, site, key in corpus.db.execute(
        "SELECT original.id, original.site, original.key, copy.site, copy.key"
        " FROM pages AS copy JOIN pages AS original ON original.id = copy.duplicate_of"
        " WHERE copy.duplicate_of IS NOT NULL AND copy.site != original.site"
    ):
        holders[original, path_of(key)].add(site)
        holders[original, path_of(original_key)].add(original_site)
        winners[original] = original_site
    shared = Counter(
        (site, other)
        for sites in holders.values()
        if len(sites) <= _MOST_SITES
        for site in sites
        for other in sites - {site}
    )
    return shared, Counter(winners.values())


def _find_twins(corpus: Corpus) -> set[tuple[int, int]]:
    """A mirror's page with content of its own keeps its links; its copies and unvisited URLs lend theirs."""
    twins = set()
    for page, key, duplicate_of, site in corpus.db.execute(
        "SELECT id, key, duplicate_of, original FROM mirrors JOIN pages USING (site)"
        " WHERE state IN ('unknown', 'duplicate', 'failed', 'excluded') AND lends_to IS NULL"
    ):
        twin = corpus.value(
            "SELECT id FROM pages WHERE key IN (?1, ?2) AND state IN ('indexed', 'duplicate', 'redirected')"
            " AND (?3 IS NULL OR ?3 IN (id, duplicate_of))",
            f"http://{site}{path_of(key)}",
            f"https://{site}{path_of(key)}",
            duplicate_of,
        )
        if twin:
            twins.add((page, twin))
    return twins
