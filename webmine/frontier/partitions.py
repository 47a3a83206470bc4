"""Host splitting: every host of a registrable domain falls in one partition, which has one owner."""

from xxhash import xxh3_64_intdigest

from webmine.urls import domain_of

PARTITIONS = 64  # part of the stored format


def partition_of(host: str) -> int:
    return xxh3_64_intdigest(domain_of(host).encode()) % PARTITIONS
