"""The topics that `webmine cluster` found, as they are kept between commands."""

from collections.abc import Sequence
from dataclasses import dataclass

from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.mining import findings

EXAMPLES = 5
_STILL_THERE = "FROM members CROSS JOIN pages ON pages.id = page WHERE topic = ? AND state = 'indexed'"


@dataclass(frozen=True, slots=True)
class Topic:
    words: list[str]  # the most telling first
    size: int
    examples: list[int]  # page ids, the most typical first


def save_topics(folder: Folder, groups: Sequence[tuple[list[str], list[int]]]) -> None:
    """Replace the topics. Each group is its words, and its pages with the most typical first."""
    with findings.changing(folder) as db:
        db.execute("DELETE FROM topics")
        db.execute("DELETE FROM members")
        for topic, (words, pages) in enumerate(groups, 1):
            db.execute("INSERT INTO topics VALUES (?, ?)", (topic, " ".join(words)))
            db.executemany(f"INSERT INTO members VALUES ({topic}, ?, ?)", enumerate(pages))


def saved_topics(folder: Folder) -> list[Topic]:
    """Largest first, without the pages that have since left the crawl. Empty until `cluster` has run."""
    with Corpus(folder) as corpus:
        if not findings.attach(corpus.db, folder):
            return []
        corpus.db.execute("BEGIN")
        topics = []
        for topic, words in corpus.db.execute("SELECT id, words FROM topics"):
            if size := corpus.value(f"SELECT count(*) {_STILL_THERE}", topic):
                examples = corpus.rows(f"SELECT page {_STILL_THERE} ORDER BY place LIMIT {EXAMPLES}", topic)
                topics.append(Topic(words.split(), size, [page for (page,) in examples]))
    return sorted(topics, key=lambda topic: -topic.size)
