from webmine.frontier.entries import Entry
from webmine.frontier.partitions import PARTITIONS
from webmine.urls import host_of

EVERYWHERE = range(PARTITIONS)
A, B, C = "a.test:80", "b.test:80", "c.test:80"


def entry(address, **fields):
    """`address` is a URL less its scheme."""
    url = f"http://{address}"
    return Entry(url, url, host_of(url), **fields)


def stored(store, address):
    return store.entries([f"http://{address}"]).get(f"http://{address}")


def addresses(entries):
    return [it.key.removeprefix("http://") for it in entries]


def journal(store):
    return [data for _, data in store.read_journal(None, 10**9)]
