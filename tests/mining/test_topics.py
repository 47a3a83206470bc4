import polars as pl

from tests.corpora import ended
from tests.mining.commands import SITE, page
from tests.mining.subjects import SUBJECTS, planted
from webmine.corpus import Corpus
from webmine.mining import documents
from webmine.mining.topics import saved_topics


def test_planted_subjects_are_found_and_named_by_their_own_words(webmine, tmp_path, monkeypatch):
    truth, outcomes = planted()
    webmine.take(*outcomes, page("/blank", "", "?"))
    found = webmine.json("cluster", "-k", 3, "--out", tmp_path / "topics.csv")
    assert [topic["size"] for topic in found["topics"]] == [12, 12, 12]
    for topic in found["topics"]:
        (subject,) = {truth[url.removeprefix(SITE)] for url in topic["urls"]}
        assert len(topic["words"]) == 6 and set(topic["words"]) <= set(SUBJECTS[subject].split())
    assert pl.read_csv(tmp_path / "topics.csv")["topic"].to_list() == [1] * 12 + [2] * 12 + [3] * 12
    monkeypatch.setattr(documents, "_BATCH", 2)
    assert webmine.json("cluster", "-k", 3) == found


def test_topics_are_kept_for_the_report_without_the_pages_that_left(webmine):
    webmine.take(*planted()[1])
    assert saved_topics(webmine.folder) == []
    first, second, third = webmine.json("cluster", "-k", 3)["topics"]
    webmine.take(*(ended(url, "excluded", cause="forgotten") for url in first["urls"] + second["urls"][:1]))
    saved = saved_topics(webmine.folder)
    assert [(topic.words, topic.size) for topic in saved] == [(third["words"], 12), (second["words"], 11)]
    with Corpus(webmine.folder) as corpus:
        assert [corpus.page(it)["url"] for it in saved[1].examples] == second["urls"][1:6]


def test_text_without_spaces_has_topics_too(webmine):
    texts = ["数据挖掘", "挖掘数据集", "足球比赛", "比赛足球队"]
    webmine.take(*(page(f"/{number}", text) for number, text in enumerate(texts)))
    groups = {frozenset(url[-1] for url in topic["urls"]) for topic in webmine.json("cluster")["topics"]}
    assert groups == {frozenset("01"), frozenset("23")}


def test_too_little_to_cluster_is_said_plainly(webmine):
    webmine.take(page("/1", "apple"))
    assert "fewer than two" in webmine.refusal("cluster")
    webmine.take(page("/2", "pear"))
    assert "no word in common" in webmine.refusal("cluster")
    webmine.take(page("/3", "apple tree"))
    assert "2 or fewer" in webmine.refusal("cluster", "-k", 3)
    assert "apple (2 pages)" in webmine("cluster")
