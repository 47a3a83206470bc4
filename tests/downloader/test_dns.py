import asyncio

import pytest

from tests.name_server import SERVER_FAILURE, name_server
from webmine.downloader.dns import NameLookupError, Resolver

TABLE = {"site.test": "127.0.0.7", "six.test": "::1", "sick.test": SERVER_FAILURE}


class Clock:
    def __init__(self):
        self.now, self.waits = 0.0, []

    async def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += seconds


def with_resolver(story):
    async def run(server, asked):
        clock = Clock()
        resolver = Resolver([server], lambda: clock.now, clock.sleep)
        try:
            await story(resolver, clock, asked)
        finally:
            await resolver.close()

    with name_server(TABLE, ttl=2) as (server, asked):
        asyncio.run(run(server, asked))


def test_concurrent_look_ups_are_merged_and_kept_for_their_ttl():
    async def story(resolver, clock, asked):
        assert (
            await asyncio.gather(*(resolver.addresses("site.test") for _ in range(20)))
            == [["127.0.0.7"]] * 20
        )
        clock.now = 0.9
        await resolver.addresses("site.test")
        assert asked == ["site.test"]
        clock.now = 2
        await asyncio.sleep(2)  # c-ares keeps its own copy, by the real clock
        await resolver.addresses("site.test")
        assert asked == ["site.test"] * 2

    with_resolver(story)


def test_a_failing_server_is_asked_five_times_and_the_failure_is_kept_briefly():
    async def story(resolver, clock, asked):
        for idle, waits in ((0, [1, 2, 4, 8]), (10, []), (30, [1, 2, 4, 8])):
            clock.now, clock.waits = clock.now + idle, []
            with pytest.raises(NameLookupError, match=r"sick\.test"):
                await resolver.addresses("sick.test")
            assert clock.waits == waits

    with_resolver(story)


def test_a_name_that_does_not_exist_is_not_asked_for_again():
    async def story(resolver, clock, asked):
        with pytest.raises(NameLookupError):
            await resolver.addresses("none.test")
        assert clock.waits == []

    with_resolver(story)


def test_ipv6_and_the_hosts_file_work():
    async def story(resolver, clock, asked):
        assert await resolver.addresses("six.test") == ["::1"]
        assert "127.0.0.1" in await resolver.addresses("localhost")
        assert "localhost" not in asked

    with_resolver(story)
