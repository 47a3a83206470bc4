"""One segment: Whoosh's files, and beside them its rows and its lexicon. None of them ever changes."""

import hashlib
import mmap
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy import ndarray

from webmine.search.arrays import starts
from webmine.search.lexicon import Lexicon, LexiconWriter
from webmine.search.schema import FIELDS_OF, MATCHED_FIELDS, WORD_FIELDS
from webmine.search.segments.blocks import Postings, encode
from webmine.search.segments.terms import TermReader, TermWriter
from webmine.search.stock import filestore, numeric, whoosh3

_BYTE_LENGTHS = np.array([numeric.byte_to_length(byte) for byte in range(255)])
_WORDS_PER_TERM = 8  # a merge holds a field's terms in memory, so they weigh more than its words


class Segment:
    """Its files are mapped, so it stays readable after the indexer has deleted them."""

    def __init__(self, directory: Path, entry: whoosh3.W3Segment) -> None:
        self.entry = entry  # what Whoosh's table of contents says of it
        self.fields = FIELDS_OF[entry.indexname]
        self._directory = directory
        for suffix, (size, _) in entry.files.items():
            if self._path(suffix).stat().st_size != size:
                raise ValueError(f"{self._path(suffix).name} has the wrong size")
        self._term_file, self.postings = _mapped(self._path(".trm")), _mapped(self._path(".pst"))
        self.terms = TermReader(self._term_file, self.fields)
        self.rows, words, forms = (
            np.asarray(np.load(self._path(f".{name}.npy"), mmap_mode="r"))
            for name in ("rows", "words", "forms")
        )
        self.lexicon = Lexicon(words, forms)

    @cached_property
    def live(self) -> ndarray:
        live = np.ones(len(self.rows), bool)
        live[list(self.entry.deleted_docs())] = False
        return live

    @property
    def weight(self) -> int:
        """Roughly, the time and memory that it takes to copy what is live, in words."""
        words = int(self.rows["lengths"][self.live].sum() + self.live.sum())
        return max(words, _WORDS_PER_TERM * len(self.terms))

    def release(self) -> None:
        """Stop holding in memory what has been read of the files. They can be read again."""
        for file in (self._term_file, self.postings):
            if isinstance(file, mmap.mmap):
                file.madvise(mmap.MADV_DONTNEED)

    def delete(self, pages: ndarray) -> bool:
        """Whether any of the pages was here. Others see the change once the index is committed."""
        docs = np.flatnonzero(np.isin(self.rows["page"], pages) & self.live)
        self.live[docs] = False
        for doc in docs.tolist():
            self.entry.delete_document(doc)
        return len(docs) > 0

    def stored(self) -> Iterator[dict[str, Any]]:
        """The stored fields of the live documents."""
        reader = whoosh3.W3PerDocReader(filestore.FileStorage(str(self._directory)), self.entry)
        try:
            yield from map(reader.stored_fields, np.flatnonzero(self.live).tolist())
        finally:
            reader.close()

    def is_intact(self) -> bool:
        return all(_measure(self._path(suffix)) == measure for suffix, measure in self.entry.files.items())

    def _path(self, suffix: str) -> Path:
        return self._directory / self.entry.make_filename(suffix)


def write_segment(
    directory: Path,
    index_name: str,
    rows: ndarray,
    stored: Iterable[dict[str, Any]],
    postings: Iterable[tuple[str, Postings]],
) -> Segment:
    """`postings` comes in pieces of any size, ordered by field and then by term."""
    entry = whoosh3.W3Segment(whoosh3.W3Codec(), index_name, len(rows))
    stem = directory / entry.segment_id()
    lexicon = LexiconWriter(rows["language"])
    with (
        stem.with_suffix(".trm").open("wb") as term_file,
        stem.with_suffix(".pst").open("wb") as postings_file,
    ):
        terms = TermWriter(term_file, FIELDS_OF[index_name])
        for field, piece in postings:
            if piece.terms:
                blocks, lengths = encode(piece)
                terms.add(field, piece, postings_file.tell() + starts(lengths), lengths)
                postings_file.write(blocks.data)
                if field in MATCHED_FIELDS:
                    lexicon.add(piece)
        terms.finish()
    for name, array in zip(("rows", "words", "forms"), (rows, *lexicon.arrays()), strict=True):
        _save(stem.with_suffix(f".{name}.npy"), array)
    _write_columns(stem, entry, rows, stored)
    entry.files = {"".join(path.suffixes): _measure(path) for path in directory.glob(f"{stem.name}.*")}
    return Segment(directory, entry)


def _save(path: Path, array: ndarray) -> None:
    # `np.save` reports a full disk without its error number.
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.view(np.uint8).data)


def _write_columns(
    stem: Path, entry: whoosh3.W3Segment, rows: ndarray, stored: Iterable[dict[str, Any]]
) -> None:
    entry._fieldlengths = {}
    for field, lengths in zip(WORD_FIELDS, rows["lengths"].T, strict=True):
        if field in FIELDS_OF[entry.indexname]:
            entry._fieldlengths[field] = int(lengths.sum())
            column = _BYTE_LENGTHS.searchsorted(lengths).astype(np.uint8)
            stem.with_suffix(f"._{field}_len.col").write_bytes(column.tobytes())
    with entry.create_file(filestore.FileStorage(str(stem.parent)), "._stored.col") as file:
        writer = whoosh3.STORED_COLUMN.writer(file)
        for doc, values in enumerate(stored):
            writer.add(doc, values)
        writer.finish(len(rows))


def _mapped(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""


def _measure(path: Path) -> tuple[int, str]:
    status = path.stat()
    return status.st_size, _checksum(path, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _checksum(path: Path, changed_at: int) -> str:
    """A process reads a file for this once, unless the file is touched."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
