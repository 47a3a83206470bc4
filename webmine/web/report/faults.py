"""What a site's owner would want to mend: broken links, redirect chains, titles, copies and traps."""

import json
import re
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from webmine.corpus import Corpus
from webmine.database import JSON_LIST
from webmine.frontier.traps import shape_of
from webmine.packing import decompress
from webmine.web.page_view import copies_of
from webmine.web.reading import Excerpt

# With an indexed page that has just answered 404, which is only given up on the second time.
_BROKEN = "(state IN ('failed', 'gone') OR cause = 'missing')"
_TITLE_ELEMENT = re.compile(rb"<title[^>]{0,200}+>\s*+(?!</title)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BrokenLink:
    page: sqlite3.Row
    holders: Excerpt[sqlite3.Row]


@dataclass(frozen=True, slots=True)
class Chain:
    hops: list[sqlite3.Row]  # the URL that it starts at, and each that it leads to
    is_loop: bool
    holders: Excerpt[sqlite3.Row]


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    urls: Excerpt[str]


@dataclass(frozen=True, slots=True)
class Cluster:
    original: sqlite3.Row
    copies: Excerpt[sqlite3.Row]


class Faults:
    """Each list has at most `limit` rows, the worst first. A list within a row has a tenth as many."""

    def __init__(self, corpus: Corpus, limit: int) -> None:
        self._corpus = corpus
        self._limit = limit
        self._inner_limit = max(limit // 10, 1)

    def broken_links(self) -> Excerpt[BrokenLink]:
        """A link that reaches a broken page through redirects is broken too."""
        found = []
        for (page_id,) in self._corpus.db.execute(f"SELECT id FROM pages WHERE {_BROKEN} ORDER BY url"):
            if links := self._count_links(lenders := self._corpus.lenders(page_id)):
                found.append((links, page_id, lenders))
        found.sort(key=lambda it: -it[0])
        rows = [BrokenLink(self._corpus.page(it), self._holders(via)) for _, it, via in found[: self._limit]]
        return Excerpt(rows, len(found))

    def redirect_chains(self) -> Excerpt[Chain]:
        """Loops, and ways that take two redirects or more. The tail of a chain is not listed again."""
        onward = dict(self._corpus.db.execute("SELECT id, redirect_to FROM pages WHERE state = 'redirected'"))
        reached = set(onward.values())
        listed: set[int] = set()
        paths = []
        for start in sorted(onward, key=reached.__contains__):
            if start not in listed and onward[start] in onward:
                paths.append(path := _follow(start, onward))
                listed.update(path)
        paths.sort(key=lambda path: (path[-1] not in onward, -len(path)))
        rows = [
            Chain([self._corpus.page(hop) for hop in path], path[-1] in onward, self._holders(path[:-1]))
            for path in paths[: self._limit]
        ]
        return Excerpt(rows, len(paths))

    def sitemap_only(self) -> Excerpt[sqlite3.Row]:
        unlinked = self._corpus.rows(
            "SELECT id, url, title FROM pages WHERE searchable AND found_by = 'sitemap'"
            " AND NOT EXISTS (SELECT 1 FROM links WHERE target = id) ORDER BY url"
        )
        rows = [page for page in unlinked if not self._count_links(self._corpus.lenders(page["id"]))]
        return Excerpt.of(rows, self._limit)

    def missing_titles(self) -> Excerpt[str]:
        """A page without a title goes by its first heading in the corpus, so such a page's markup decides."""
        suspects = self._corpus.rows(
            "SELECT url, title, body FROM pages JOIN contents USING (id) WHERE +state = 'indexed'"
            " AND filetype = 'html' AND (title = '' OR instr(headings || char(10), title || char(10)) = 1)"
        )
        urls = sorted(
            page["url"]
            for page in suspects
            if not page["title"] or (page["body"] and not _TITLE_ELEMENT.search(decompress(page["body"])))
        )
        return Excerpt.of(urls, self._limit)

    def repeated_titles(self) -> Excerpt[Group]:
        """Within one site, among pages that are no copies of each other."""
        titles = self._corpus.db.execute(
            "SELECT title, json_group_array(url) FROM pages WHERE +state = 'indexed' AND filetype = 'html'"
            " AND title != '' GROUP BY site, title HAVING count(*) > 1 ORDER BY count(*) DESC, title"
        )
        return self._groups([(title, json.loads(urls)) for title, urls in titles])

    def traps(self) -> Excerpt[Group]:
        shapes = defaultdict(list)
        for url, site in self._corpus.db.execute(
            "SELECT url, site FROM pages WHERE state = 'excluded' AND cause = 'trap'"
        ):
            shapes[site + shape_of(url)].append(url)
        return self._groups(sorted(shapes.items(), key=lambda shape: -len(shape[1])))

    def clusters(self) -> Excerpt[Cluster]:
        originals = self._corpus.db.execute(
            "SELECT duplicate_of FROM pages WHERE duplicate_of NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
        ).fetchall()
        rows = [
            Cluster(self._corpus.page(page), copies_of(self._corpus, page, self._inner_limit))
            for (page,) in originals[: self._limit]
        ]
        return Excerpt(rows, len(originals))

    def unchecked_links(self) -> int:
        return self._corpus.value(
            "SELECT count(*) FROM pages WHERE (state = 'unknown' OR state = 'excluded' AND NOT status)"
            " AND EXISTS (SELECT 1 FROM links WHERE target = id)"
        )

    def _count_links(self, targets: list[int]) -> int:
        sql = f"SELECT count(DISTINCT source) FROM links WHERE target IN {JSON_LIST}"
        return self._corpus.value(sql, json.dumps(targets))

    def _holders(self, targets: list[int]) -> Excerpt[sqlite3.Row]:
        """`via` is the URL that a page links to, unless that is the first target."""
        rows = self._corpus.rows(
            "SELECT url, text, (SELECT url FROM pages WHERE id = target AND id != ?) AS via FROM"
            f" (SELECT * FROM links WHERE target IN {JSON_LIST} GROUP BY source LIMIT ?)"
            " JOIN pages ON id = source ORDER BY url",
            targets[0],
            json.dumps(targets),
            self._inner_limit,
        )
        return Excerpt(rows.fetchall(), self._count_links(targets))

    def _groups(self, groups: list[tuple[str, list[str]]]) -> Excerpt[Group]:
        rows = [
            Group(name, Excerpt.of(sorted(urls), self._inner_limit)) for name, urls in groups[: self._limit]
        ]
        return Excerpt(rows, len(groups))


def _follow(start: int, onward: dict[int, int]) -> list[int]:
    """To the end of the redirects, or until a URL comes up again."""
    passed: dict[int, None] = {}
    while start in onward and start not in passed:
        passed[start] = None
        start = onward[start]
    return [*passed, start]
