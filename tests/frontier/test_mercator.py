import random
from collections import Counter

from webmine.frontier.entries import Entry
from webmine.frontier.mercator import FRONT_QUEUES, FrontQueues
from webmine.frontier.partitions import PARTITIONS, partition_of


def entry(key, priority):
    return Entry(key, key, "a:80", priority=priority)


def test_the_selector_favours_the_higher_queue_without_starving_the_lower():
    chance = random.Random(1)
    entries = [entry("low", 0.5), entry("high", 0.5 + 1 / (FRONT_QUEUES - 1))]
    firsts = Counter(FrontQueues(entries).select(chance).key for _ in range(2000))
    assert 3.3 < firsts["high"] / firsts["low"] < 4.8


def test_one_front_queue_is_first_in_first_out():
    queues = FrontQueues(entry(key, 0.5) for key in "abc")
    assert [queues.select(random.Random(1)).key for _ in range(3)] == ["a", "b", "c"]


def test_the_hosts_of_a_domain_share_a_partition_and_domains_spread_evenly():
    assert partition_of("a.example.co.uk:80") == partition_of("b.example.co.uk:443")
    load = Counter(partition_of(f"site{number}.com:443") for number in range(100 * PARTITIONS))
    assert len(load) == PARTITIONS
    assert max(load.values()) < 140
