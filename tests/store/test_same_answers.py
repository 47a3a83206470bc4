"""Random histories, played to both stores."""

import random

import pytest

from tests.store.samples import EVERYWHERE, entry, journal
from webmine.frontier.entries import HostRecord, RobotsRecord
from webmine.store.interface import Batch

NAMES = [f"{name}.test" for name in ("a", "www.a", "b", "c", "d")]
HOSTS = [f"{name}:80" for name in NAMES]
ADDRESSES = [f"{name}/{page}" for name in NAMES for page in range(4)]
KEYS = [f"http://{address}" for address in ADDRESSES]


def random_batch(chance):
    def some(make):
        return [make() for _ in range(chance.choice([0, 0, 1, 3, 8]))]

    def any_entry():
        return entry(
            chance.choice(ADDRESSES),
            state=chance.choice(["new", "new", "filtered", "fetched", "failed", "absent"]),
            rank=chance.choice([None, chance.uniform(-1e9, 1e9)]),
            due=chance.choice([None, chance.uniform(0, 100)]),
            priority=chance.choice([0, 0.1, 0.5, 1]),
            depth=chance.randrange(6),
            importance=chance.random(),
        )

    return Batch(
        entries=some(any_entry),
        offers=some(any_entry),
        dropped_hashes=some(lambda: (chance.randrange(-3, 3), chance.choice(KEYS[:3]))),
        hashes=some(lambda: (chance.randrange(-3, 3), chance.choice(KEYS[:3]))),
        hosts=some(lambda: HostRecord(chance.choice(HOSTS), next_contact=chance.uniform(1, 100))),
        robots=dict(some(lambda: (chance.choice(HOSTS), RobotsRecord(chance.random())))),
        journal=chance.randbytes(chance.randrange(3)),
    )


def answers(store, partitions, before, limit):
    states = store.host_states(HOSTS)
    return {
        "entries": store.entries(KEYS),
        "scan": {it.key: it for batch in store.scan() for it in batch},
        "counts": store.counts(),
        "pending": store.pending(HOSTS, limit),
        "waiting": set(store.waiting_hosts(partitions, before, 99)),
        "wakes": [states[host][0].wakes_at for host in store.waiting_hosts(partitions, before, limit)],
        "due": store.due(partitions, before, limit),
        "finished": store.is_finished(before),
        "states": states,
        "hosts": {record.host: (record, pending) for record, pending in store.hosts()},
        "holders": store.holders(range(-3, 3)),
        "journal": (journal(store), store.backlog(), len(store.read_journal(None, limit))),
    }


@pytest.mark.parametrize("seed", range(4))
def test_both_stores_give_the_same_answers(opener, connect, seed):
    stores, chance = (opener(), connect()), random.Random(seed)
    for step in range(120):
        batch, roll = random_batch(chance), chance.random()
        importance = [(key, chance.random()) for key in chance.sample(KEYS, 3)]
        for store in stores:
            store.commit(batch)
            if roll < 0.2:
                store.set_importance(importance)
            elif roll < 0.4 and (read := store.read_journal(None, 3)):
                store.trim_journal(read[-1][0])
            elif roll > 0.93:
                store.clear()
                store.update_fact("seeded", lambda _: b"1")
        question = chance.sample(EVERYWHERE, 48), chance.uniform(0, 110), chance.randrange(1, 5)
        assert answers(stores[0], *question) == answers(stores[1], *question), f"step {step}"
