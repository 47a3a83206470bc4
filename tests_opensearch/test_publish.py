import re
from contextlib import closing

import pytest

from demo.sample_site import sample_site
from tests.corpora import ended, fetched, take
from tests.sites import Reply, page, tree
from tests_opensearch.server import search
from webmine.corpus import Corpus
from webmine.publish import publishing
from webmine.publish.target import Target


def urls(client):
    return {hit["_source"]["url"] for hit in client.search(index="webmine", size=1000)["hits"]["hits"]}


def fill(crawl, pages):
    with Corpus(crawl.folder) as corpus:
        take(corpus, (fetched(f"http://a.test/{name}", body) for name, body in pages.items()))


def test_the_index_follows_changes_links_and_deletions(server, client, web, crawl):
    site = web.host(tree(40))
    crawl(site)
    assert "40 sent, 0 unchanged, 0 deleted" in crawl.webmine("publish", "--to", server, "--shards", 3).stdout
    assert "0 sent, 40 unchanged, 0 deleted" in crawl.webmine("publish", "--to", server).stdout
    shards = client.cat.shards(index="webmine", format="json")
    assert [int(it["docs"]) > 0 for it in shards if it["prirep"] == "p"] == [True] * 3

    site.pages["/p/20"] = page(
        "New", text='Aardvarks, and <a href="/p/21">zebra crossings</a> in a sentence.'
    )
    site.pages["/p/30"] = Reply(status=410)
    crawl.refresh().webmine("forget", site.url("/p/39"))
    assert re.search(r"\b2 sent, 36 unchanged, 2 deleted", crawl.webmine("publish", "--to", server).stdout)
    assert search(client, "aardvark") == [site.url("/p/20")]
    assert search(client, "zebra crossings")[0] == site.url("/p/21")
    assert urls(client) == {site.url(path) for path in site.pages.keys() - {"/p/30", "/p/39"}}

    client.indices.delete(index="webmine")
    assert "38 sent" in crawl.webmine("publish", "--to", server).stdout


def test_the_documented_query_puts_first_what_webmine_does(server, client, crawl):
    with sample_site() as url:
        crawl(url).webmine("publish", "--to", server)
    for words in ("wild yeast", "country loaf", "starter", "hydration", "rye", "oven steam"):
        assert search(client, words)[:1] == crawl.search(words).urls[:1], words


def test_refused_pages_are_reported_and_sent_again_while_the_rest_go(server, client, crawl):
    fill(crawl, {"first": page("First")})
    crawl.webmine("publish", "--to", server)
    fill(crawl, {"good": page("Good"), "bad": page("Bad")})
    refusal = {"fail": {"if": "ctx.title == 'Bad'", "message": "not this one"}}
    client.ingest.put_pipeline(id="picky", body={"processors": [refusal]})
    client.indices.put_settings(index="webmine", body={"default_pipeline": "picky"})
    said = crawl.webmine("publish", "--to", server, code=1).stderr
    assert re.search(r"http://a.test/bad: .*not this one", said) and "refused 1 page" in said
    assert urls(client) == {"http://a.test/first", "http://a.test/good"}
    client.indices.put_settings(index="webmine", body={"default_pipeline": "_none"})
    assert "1 sent, 2 unchanged" in crawl.webmine("publish", "--to", server).stdout


def test_a_run_that_was_stopped_resumes_and_leaves_nothing_behind(server, client, crawl, monkeypatch):
    fill(crawl, {number: page(str(number)) for number in range(6)})
    send, sent = Target.send, []

    def stop_after_the_second_batch(target, actions):
        sent.append(send(target, actions))
        if len(sent) == 2:
            raise KeyboardInterrupt
        return sent[-1]

    monkeypatch.setattr(publishing, "BATCH", 2)
    monkeypatch.setattr(Target, "send", stop_after_the_second_batch)
    with closing(Target(server)) as target, pytest.raises(KeyboardInterrupt):
        publishing.publish(crawl.folder, target, 1, lambda *_: None)
    with Corpus(crawl.folder) as corpus:
        take(corpus, [ended("http://a.test/3", "gone")])  # it arrived, and was never confirmed
    assert "3 sent, 2 unchanged, 1 deleted" in crawl.webmine("publish", "--to", server).stdout
    assert urls(client) == {f"http://a.test/{number}" for number in (0, 1, 2, 4, 5)}


def test_someone_elses_index_is_left_alone(server, client, crawl):
    fill(crawl, {"": page("Only")})
    client.indices.create(index="other")
    assert (
        "not an index that this webmine made"
        in crawl.webmine("publish", "--to", f"{server}/other", code=1).stderr
    )
    assert "invalid_index_name" in crawl.webmine("publish", "--to", f"{server}/Capitals", code=1).stderr
