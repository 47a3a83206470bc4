"""Steering a crawl by its topic: links and sitemap URLs get priorities, and long detours end."""

from msgspec import Struct, json
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from webmine.focus.strategies import DEFAULT_STRATEGY, STRATEGIES, Source
from webmine.focus.thesaurus import Concepts
from webmine.focus.topic import ON_TOPIC, Topic, words_in
from webmine.frontier.entries import Entry
from webmine.records import Page
from webmine.store.interface import Store
from webmine.worker.visit import Lead, Visit

# Links rank between the sitemaps that robots.txt names and the URLs that nothing speaks for.
_LOWEST, _HIGHEST = 0.1, 0.88
_UNVOUCHED = 0.01
_DETOUR_DISCOUNT = 0.9
_LISTED_SHARE = 0.4  # of what the same words would be worth in a link
_BLIND_SAMPLE = 20  # of each sitemap's URLs whose words say nothing


class Focus(Struct):
    """Stored with the crawl, so that `refresh` stays on topic too."""

    concepts: Concepts
    strategy: str = DEFAULT_STRATEGY
    tunnel: int = 3  # off-topic pages in a row whose links are still followed

    @classmethod
    def load(cls, store: Store) -> "Focus | None":
        stored = store.fact("focus")
        return json.decode(stored, type=cls) if stored else None

    @property
    def version(self) -> str:
        return xxh3_64_hexdigest(json.encode(self))

    def save(self, store: Store) -> None:
        store.update_fact("focus", lambda _: json.encode(self))


def is_steered(visit: Visit) -> bool:
    """Whether a focused crawl found this URL or has been to its host. Other sites may share its folder."""
    return "detour" in visit.entry.notes or "focused" in visit.host.record.notes


class Steering:
    def __init__(self, focus: Focus) -> None:
        self.focus = focus
        self.pages = self.on_topic = 0
        self.is_blind = focus.strategy == "bfs"
        self._topic_mark = xxh32_intdigest(json.encode(focus.concepts))  # on the links that it cuts
        self._topic = Topic(focus.concepts)
        self._strategy = STRATEGIES[focus.strategy](self._topic)

    def leads(self, visit: Visit, page: Page) -> list[Lead]:
        entry, relevance = visit.entry, self._topic.of_page(page)
        self.pages += 1
        self.on_topic += relevance >= ON_TOPIC
        visit.host.record.notes["focused"] = 1
        detour = entry.notes.get("detour", 0) + 1
        if relevance >= ON_TOPIC or entry.found_by == "seed" or self.is_blind:
            detour = 0
        links = [anchor for anchor in page.anchors if not anchor.nofollow]
        scores = self._strategy.scores(Source(relevance, entry.notes, links))
        best: dict[str, Lead] = {}
        for link, (score, notes) in zip(links, scores, strict=True):
            priority = _priority(score * _DETOUR_DISCOUNT**detour)
            lead = Lead(link.target, priority, entry.depth + 1, notes=notes | {"detour": detour})
            grace = 1 if self._strategy.named(link) else 0  # one more page to prove it
            if detour > self.focus.tunnel + grace:
                lead.priority, lead.notes = 0.0, {"detour": detour, "grace": grace, "topic": self._topic_mark}
                lead.off_topic = f"Only {detour:.0f} off-topic pages in a row lead to it."
            if link.target not in best or lead.priority > best[link.target].priority:
                best[link.target] = lead
        return list(best.values())

    def rank_listed(self, visit: Visit) -> None:
        """A sitemap vouches for nothing, so the words in its URLs decide, and a few others are sampled."""
        visit.host.record.notes["focused"] = 1
        blind = 0
        for lead in () if self.is_blind else visit.leads:
            lead.notes = (lead.notes or {}) | {"detour": self.focus.tunnel}
            if score := self._topic.of_words(words_in(lead.url)):
                lead.priority = _priority(_LISTED_SHARE * score)
            elif lead.kind != "page" or (blind := blind + 1) <= _BLIND_SAMPLE:
                lead.priority = _UNVOUCHED
            else:
                lead.priority = 0.0
                lead.off_topic = "It seems off topic: only a sitemap lists it, and its URL names no concept."

    def readmitted(self, entries: list[Entry], now: float) -> list[Entry]:
        """Those that an earlier focus cut and this one might not, queued. Each has one page to prove it."""
        queued = []
        for entry in (it for it in entries if it.cause == "topic"):
            score, detour = self._topic.of_words(words_in(entry.url)), entry.notes.get("detour", 0)
            reach = self.focus.tunnel + entry.notes.get("grace", 0)
            if entry.found_by == "link":
                is_wanted = entry.notes.get("topic") != self._topic_mark or detour <= reach
            else:
                is_wanted = score > 0
            if is_wanted or self.is_blind:
                entry.state, entry.cause, entry.reason = "new", "", ""
                entry.priority = _priority(_LISTED_SHARE * score) if score else _UNVOUCHED
                entry.notes = {"detour": min(detour, reach)}
                entry.enqueue(now)
                queued.append(entry)
        return queued


def _priority(score: float) -> float:
    return _LOWEST + (_HIGHEST - _LOWEST) * score
