"""The operators that choose pages by something other than their words."""

import json
from urllib.parse import quote

import numpy as np
from numpy import ndarray

from webmine.corpus import Corpus
from webmine.search.clauses import Filter
from webmine.search.dates import span_of
from webmine.search.related import related
from webmine.search.scoring import Match, Scorer
from webmine.search.snapshot import Snapshot
from webmine.urls import resolve, site_of

_FILETYPES = {"htm": "html", "xhtml": "html", "text": "txt"}


def select(clause: Filter, scorer: Scorer, corpus: Corpus) -> Match:
    """A value that makes no sense matches nothing."""
    snapshot, value = scorer.snapshot, clause.value
    if clause.name == "site":
        mask = _on_site(value, snapshot, corpus)
    elif clause.name == "filetype":
        wanted = value.lower().lstrip(".")
        names, numbers = snapshot.values("filetype")
        mask = np.array([name == _FILETYPES.get(wanted, wanted) for name in names])[numbers]
    elif clause.name == "daterange":
        first, end = span_of(value)
        mask = (snapshot.dates >= first) & (snapshot.dates < end)
    elif (page_id := page_at(value, corpus)) is None:
        mask = snapshot.mask_of([])
    elif clause.name == "related":
        return related(page_id, scorer, corpus)
    elif clause.name == "link":
        mask = snapshot.mask_of(_linking_to(page_id, corpus))
    else:
        is_refused = clause.name == "cache" and corpus.page(page_id)["noarchive"]
        mask = snapshot.mask_of([] if is_refused else [page_id])
    return Match(mask, np.zeros(snapshot.size, np.float32))


def _on_site(value: str, snapshot: Snapshot, corpus: Corpus) -> ndarray:
    """`example.org` covers its subdomains and every port; `example.org/docs` only the paths that start so."""
    name, slash, path = value.split("://")[-1].lstrip("*.").partition("/")
    wanted = (
        site_of(url) if (url := resolve(f"{'https' if name.endswith(':443') else 'http'}://{name}")) else name
    )
    names, numbers = snapshot.values("site")
    chosen = [
        any(f".{each}".endswith(f".{wanted}") for each in (site, site.rpartition(":")[0])) for site in names
    ]
    mask = np.array(chosen)[numbers] & bool(wanted)
    if not path:
        return mask
    rest = slash + quote(path, safe="%/?=&:@!$'()*+,;~")
    firsts = [f"{scheme}://{site}{rest}" for site in np.array(names)[chosen] for scheme in ("http", "https")]
    found = corpus.db.execute(
        "SELECT pages.id FROM json_each(?) JOIN pages"
        " ON pages.key >= value AND pages.key < value || char(1114111)",
        (json.dumps(firsts),),
    )
    return snapshot.mask_of([page for (page,) in found])


def page_at(typed: str, corpus: Corpus) -> int | None:
    """The page that a typed URL leads to. Without a scheme, it is whichever was crawled."""
    spellings = [typed] if "://" in typed else [f"https://{typed}", f"http://{typed}"]
    pages = [page for url in filter(None, map(resolve, spellings)) if (page := corpus.find(url))]
    pages.sort(key=lambda page: page["state"] == "unknown")
    return corpus.credited(pages[0]["id"]) if pages else None


def _linking_to(page_id: int, corpus: Corpus) -> list[int]:
    aliases = corpus.lenders(page_id)
    twins = corpus.db.execute("SELECT page FROM twins WHERE original = ?", (page_id,))
    aliases += [alias for (twin,) in twins for alias in corpus.lenders(twin)]
    found = corpus.db.execute(
        "SELECT source FROM json_each(?) JOIN links ON target = value WHERE source != ?",
        (json.dumps(aliases), page_id),
    )
    return [source for (source,) in found]
