"""scrapy-redis's start_urls list."""

from tests.store.samples import entry
from webmine.store.interface import Batch

LIST = "webmine:start_urls"


def test_plain_and_json_messages_stay_until_taken_and_keep_the_crawl_unfinished(connect, redis_server):
    store = connect()
    store.update_fact("seeded", lambda _: b"1")
    redis_server.client.lpush(LIST, " http://a.test/\n", '{"url": "http://b.test/", "meta": {"job": 1}}')
    assert store.is_finished(0)  # for a spider that takes no seeds
    assert store.fed_seeds() == connect().fed_seeds() == ["http://a.test/", "http://b.test/"]
    assert not store.is_finished(0)
    store.take_seeds()
    assert (store.fed_seeds(), store.is_finished(0)) == ([], True)
    redis_server.client.lpush(LIST, "http://c.test/")
    assert not store.is_finished(0)


def test_no_seed_is_skipped_when_pushes_race_with_two_readers(connect, redis_server):
    first, second, seen = connect(), connect(), set()
    redis_server.client.lpush(LIST, *range(2500))
    for number in range(2500, 2510, 2):
        seen.update(first.fed_seeds(), second.fed_seeds())
        redis_server.client.lpush(LIST, number)
        first.take_seeds()
        redis_server.client.rpush(LIST, number + 1)
        first.fed_seeds()  # and dies before its commit
        second.take_seeds()
    while seeds := second.fed_seeds():
        seen.update(seeds)
        second.take_seeds()
    assert seen == set(map(str, range(2510)))


def test_a_message_without_a_url_is_dropped_with_a_warning(connect, redis_server, caplog):
    store = connect()
    store.update_fact("seeded", lambda _: b"1")
    redis_server.client.lpush(LIST, '{"link": "x"}', '{"url": 5}', "{broken", "")
    assert (store.fed_seeds(), store.is_finished(0)) == ([], True)
    assert caplog.text.count("Dropped a message") == 3


def test_a_seed_whose_commit_redis_lost_is_given_again(connect, redis_server):
    store = connect()
    redis_server.client.lpush(LIST, "http://a.test/")
    store.fed_seeds()
    redis_server.mark()
    store.commit(Batch(offers=[entry("a.test/", rank=1)]))
    redis_server.restart_from_mark()
    store.take_seeds()
    assert store.fed_seeds() == ["http://a.test/"]
