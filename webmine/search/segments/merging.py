"""Merging segments a bounded piece at a time, and choosing which to merge."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from numpy import ndarray

from webmine.search.arrays import ranges, ranked, runs, starts
from webmine.search.segments.blocks import Blocks, Postings
from webmine.search.segments.segment import Segment, write_segment

FAN_IN = 8
_LARGE_FAN_IN = 14  # large merges are put off, so that a crawl of a few thousand pages needs none
_SMALL = 50_000  # words; all smaller segments are one tier
_FULL = 8_000_000  # words; a larger segment is rewritten only to drop deleted pages
_LARGEST_MERGE = 2 * _FULL
_PIECE = 200_000  # positions in memory at once


def due(segments: Sequence[Segment], *, final: bool, purge: bool) -> list[Segment]:
    """Segments to rewrite as one: a tier of like sizes that has filled up, or one with too much deleted."""
    tiers = defaultdict(list)
    for segment in segments:
        if (weight := segment.weight) < _FULL:
            tiers[math.ceil(math.log(max(weight / _SMALL, 1), FAN_IN))].append(segment)
    for level, tier in sorted(tiers.items()):
        if len(tier) >= (fan_in := FAN_IN if level < 2 else _LARGE_FAN_IN):
            totals = np.cumsum([segment.weight for segment in tier[:fan_in]])
            return tier[: np.count_nonzero(totals <= _LARGEST_MERGE)]
    wasteful = (segment for segment in segments if segment.live.mean() < (1 if purge else 0.7))
    return list(wasteful)[:1] if final else []


def merge(directory: Path, segments: Sequence[Segment]) -> Segment:
    rows = np.concatenate([segment.rows[segment.live] for segment in segments], dtype=segments[0].rows.dtype)
    stored = chain.from_iterable(segment.stored() for segment in segments)
    postings = ((field, piece) for field in segments[0].fields for piece in _live_postings(segments, field))
    return write_segment(directory, segments[0].entry.indexname, rows, stored, postings)


def _live_postings(segments: Sequence[Segment], field: str) -> Iterator[Postings]:
    """A field's postings as they would be in one segment of only the live documents."""
    vocabulary, (ranks, file_of, offsets, totals) = _blocks_of(segments, field)
    live = np.concatenate([segment.live for segment in segments])
    new_docs, first_docs = np.cumsum(live) - 1, starts(np.array([len(segment.rows) for segment in segments]))
    pieces = np.cumsum(np.bincount(ranks, totals)) // _PIECE
    for low, high in pairwise([*runs(pieces)[0], len(vocabulary)]):
        chosen = np.flatnonzero((ranks >= low) & (ranks < high))
        blocks = Blocks([segment.postings for segment in segments], file_of[chosen], offsets[chosen])
        docs = blocks.docs + first_docs[file_of[chosen]].repeat(blocks.sizes)
        kept = np.flatnonzero(live[docs])
        rank_of, counts = ranks[chosen].repeat(blocks.sizes)[kept], blocks.counts[kept]
        order = np.argsort(rank_of, kind="stable")
        firsts, sizes = runs(rank_of[order])
        yield Postings(
            [vocabulary[rank] for rank in rank_of[order[firsts]].tolist()],
            sizes,
            new_docs[docs[kept[order]]],
            counts[order],
            blocks.positions(kept)[ranges(starts(counts)[order], counts[order])],
        )
        for segment in segments:
            segment.release()


def _blocks_of(segments: Sequence[Segment], field: str) -> tuple[list[str], ndarray]:
    """All the terms in order; and for each block its term's rank, its segment, its offset and its words."""
    found: list[str] = []
    columns = []
    for number, segment in enumerate(segments):
        terms, info = segment.terms.scan(field)
        found += terms
        columns.append(np.array([np.full(len(terms), number), info["offset"], info["total"]], np.int64))
        segment.release()
    vocabulary, ranks = ranked(found)
    return vocabulary, np.vstack([ranks, np.hstack(columns)])
