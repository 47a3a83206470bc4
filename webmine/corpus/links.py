"""Writing the link graph, and the ids of the URLs in it."""

from webmine.corpus.corpus import Corpus
from webmine.records import Anchor
from webmine.urls import key_of, site_of

_REMEMBERED_IDS = 200_000
_TEXTS_PER_LINK = 50


class LinkWriter:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._ids: dict[str, int] = {}

    def forget_ids(self) -> None:
        self._ids.clear()

    def id_of(self, url: str, key: str | None = None) -> int:
        """A URL has an id from its first mention, so a link can arrive before or after its target."""
        if page_id := self._ids.get(url):
            return page_id
        if len(self._ids) >= _REMEMBERED_IDS:
            self.forget_ids()
        key = key or key_of(url)
        page_id = self._corpus.value("SELECT id FROM pages WHERE key = ?", key) or self._corpus.value(
            "INSERT INTO pages (key, url, site) VALUES (?, ?, ?) RETURNING id", key, url, site_of(url)
        )
        self._ids[url] = page_id
        return page_id

    def replace(self, source: int, anchors: list[Anchor]) -> bool:
        """Make these the page's links, marking the targets that gain or lose by it. Whether any did."""
        db = self._corpus.db
        old = set(db.execute("SELECT * FROM links WHERE source = ?", (source,)))
        new = self._rows(source, anchors)
        db.executemany("DELETE FROM links WHERE source = ? AND target = ?", (row[:2] for row in old - new))
        db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?)", sorted(new - old))
        self._corpus.mark({row[1] for row in old ^ new}, content=False)
        return old != new

    def _rows(self, source: int, anchors: list[Anchor]) -> set[tuple[int, int, str, bool, str]]:
        strongest: dict[int, tuple[int, Anchor, dict[str, None]]] = {}
        for anchor in anchors:
            target = self._ids.get(anchor.target) or self.id_of(anchor.target)
            weakness = 2 * anchor.nofollow + (anchor.context != "body")
            best = strongest.get(target)
            if best is None or weakness < best[0]:
                strongest[target] = (weakness, anchor, {anchor.text: None})
            elif weakness == best[0] and len(best[2]) < _TEXTS_PER_LINK:
                best[2][anchor.text] = None
        strongest.pop(source, None)
        return {
            (source, target, anchor.context, anchor.nofollow, "\n".join(filter(None, texts)))
            for target, (_, anchor, texts) in strongest.items()
        }
