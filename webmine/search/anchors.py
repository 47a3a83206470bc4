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

_TEXTS_FROM_ANOTHER_SITE = 3
_TEXTS_FROM_OWN_SITE = 2000

_label_of = lru_cache(maxsize=1 << 14)(unnumbered_name)


def votes(links: int, *, own_site: bool) -> int:
    """What one site's links with one text are worth. All of any one site's are worth less than three sites'."""
    return min(1 + int(math.log2(links)), 5) if own_site else 2 + (links > 3)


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
        values: dict[str, list[str]] = {"anchors": [], "menus": []}
        for (site, field), texts in sorted(self._texts(page_id).items()):
            own_site = site == self._mirrors.get(page["site"], page["site"])
            commonest = sorted(texts.items(), key=lambda item: (-item[1], item[0]))
            for text, links in commonest[: _TEXTS_FROM_OWN_SITE if own_site else _TEXTS_FROM_ANOTHER_SITE]:
                values[field] += [text] * (votes(links, own_site=own_site) if field == "anchors" else 1)
        if not any(values.values()):
            return None
        values["labels"] = [_label_of(text) for text in values["anchors"]]
        return Document(page_id, language_of(page["language"]), values, {})

    def _texts(self, page_id: int) -> dict[tuple[str, str], Counter[str]]:
        found = self._corpus.db.execute(
            "SELECT site, context = 'body', group_concat(text, char(10))"
            " FROM json_each(?1) AS aliases JOIN links ON target = aliases.value JOIN pages ON pages.id = source"
            " WHERE NOT nofollow AND text != '' AND source NOT IN (SELECT value FROM json_each(?1))"
            " GROUP BY 1, 2",
            (json.dumps([page_id, *self._lenders.get(page_id, ())]),),
        )
        texts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for site, in_body, lines in found:
            texts[self._mirrors.get(site, site), "anchors" if in_body else "menus"].update(lines.split("\n"))
        return texts
