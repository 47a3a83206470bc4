"""What other pages call a page, as a document. A text stands in it once for each vote that it gets."""

import json
import math
from collections import Counter, defaultdict
from functools import lru_cache

from webmine.corpus import Corpus
from webmine.corpus.mirrors import credits, mirrored_sites
from webmine.search.analysis import language_of
from webmine.search.documents import unnumbered_name
from webmine.search.schema import Document

_TEXTS_PER_SITE = 2000

_label_of = lru_cache(maxsize=1 << 14)(unnumbered_name)


def _votes(links: float, *, own_site: bool) -> int:
    """What one site's links are worth. However many they are, three other sites outvote them."""
    return int(min(1 + math.log2(links), 5)) if own_site else 2 + (links > 3)


def _cast_votes(texts: list[tuple[str, int]], values: dict[str, list[str]], *, own_site: bool) -> None:
    """Add one site's texts. Once a word has had all of the site's votes, it counts as a menu's would."""
    most = _votes(math.inf, own_site=own_site)
    cast: Counter[str] = Counter()
    for text, links in texts:
        votes, words = _votes(links, own_site=own_site), text.split()
        fresh = [word for word in words if cast[word.lower()] + votes <= most]
        if len(fresh) < len(words):
            values["menus"].append(text)
        values["anchors"] += [" ".join(fresh)] * votes if fresh else []
        values["labels"] += [_label_of(text)] * votes
        for word in fresh:
            cast[word.lower()] += votes


class InLinks:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._mirrors = mirrored_sites(corpus)
        self.credits = credits(corpus)
        self._lenders = defaultdict(list)
        for lender, page_id in self.credits.items():
            self._lenders[page_id].append(lender)

    def document(self, page_id: int) -> Document | None:
        """None for a page that is not searchable, or that no followed link with a text leads to."""
        page = self._corpus.rows(
            "SELECT site, language FROM pages WHERE id = ? AND searchable", page_id
        ).fetchone()
        if page is None or page_id in self.credits:
            return None
        values: dict[str, list[str]] = {"anchors": [], "menus": [], "labels": []}
        for (site, in_body), texts in sorted(self._texts(page_id).items()):
            own_site = site == self._mirrors.get(page["site"], page["site"])
            commonest = sorted(texts.items(), key=lambda item: (-item[1], item[0]))[:_TEXTS_PER_SITE]
            if in_body:
                _cast_votes(commonest, values, own_site=own_site)
            else:
                values["menus"] += [text for text, _ in commonest]
        if not any(values.values()):
            return None
        return Document(page_id, language_of(page["language"]), values, {})

    def _texts(self, page_id: int) -> dict[tuple[str, bool], Counter[str]]:
        """By site, and by whether the links stand in the main content."""
        found = self._corpus.db.execute(
            "SELECT site, context = 'body', text, count(*)"
            " FROM json_each(?1) JOIN links ON target = value JOIN pages ON pages.id = source"
            " WHERE NOT nofollow AND text != '' AND source NOT IN (SELECT value FROM json_each(?1))"
            " GROUP BY 1, 2, 3",
            (json.dumps([page_id, *self._lenders.get(page_id, ())]),),
        )
        texts: defaultdict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for site, in_body, lines, links in found:
            counts = texts[self._mirrors.get(site, site), in_body]
            for text in lines.split("\n"):
                counts[text] += links
        return texts
