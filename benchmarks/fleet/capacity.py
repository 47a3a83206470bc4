"""Redis's memory for each URL: while it waits, once it is fetched, and in the journal."""

import time

from msgspec.structs import replace

from benchmarks.crawling.runs import timed
from benchmarks.fleet.fleets import Fleet, fleet_of
from benchmarks.manuals import served
from webmine.frontier.entries import Entry
from webmine.store.interface import Batch

_COPIES = 100


def bytes_per_url() -> None:
    """Real entries, from a crawl of one manual, copied to many hosts."""
    with served() as manuals, fleet_of(Fleet) as fleet:
        timed(fleet.command([manuals["postgresql"]]))
        real = [entry for entries in fleet.store.scan() for entry in entries if entry.state == "fetched"]
        print(f"The journal takes {fleet.store.backlog() / len(real):,.0f} bytes a page until it is indexed")
    with fleet_of(Fleet) as fleet:
        empty = fleet.redis.client.info()["used_memory"]
        for stage in ("pending", "fetched"):
            length = 0
            for copy in range(_COPIES):
                batch = _batch(real, f"www.site-{copy}.example.org", stage)
                length += sum(len(entry.url) for entry in batch.entries)
                fleet.store.commit(batch)
            time.sleep(3)  # for Redis to shrink its buffers
            count, used = _COPIES * len(real), fleet.redis.client.info()["used_memory"] - empty
            print(f"{count:,} {stage} URLs of {length / count:.0f} characters: {used / count:.0f} bytes each")


def _batch(real: list[Entry], name: str, stage: str) -> Batch:
    batch = Batch()
    for entry in real:
        url = f"https://{name}/docs/15/{entry.url.split('/', 3)[3]}"
        if stage == "pending":
            copy = Entry(url, url, f"{name}:443", priority=entry.priority, depth=entry.depth)
            copy.enqueue(time.time())
        else:
            copy = replace(entry, key=url, url=url, host=f"{name}:443")
            batch.hashes.append((hash(url), url))
        batch.entries.append(copy)
    return batch
