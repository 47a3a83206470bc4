"""One Whoosh index: a list of segments, which a commit replaces in one rename."""

from pathlib import Path

import numpy as np

from webmine.search.inversion import invert_values, invert_words
from webmine.search.schema import FIELDS_OF, ROW, WORD_FIELDS, Document, whoosh_schema
from webmine.search.segments.segment import Segment, write_segment
from webmine.search.stock import filestore, index


class Index:
    def __init__(self, directory: Path, name: str, segments: list[Segment], generation: int) -> None:
        self.directory, self.name = directory, name
        self.segments = segments
        self.generation = generation

    @classmethod
    def open(cls, directory: Path, name: str) -> "Index":
        """The latest commit. A damaged one may raise anything."""
        storage = filestore.RamStorage()  # Whoosh would leave a file open if it failed to read it
        storage.files = {path.name: path.read_bytes() for path in directory.glob(f"_{name}_*.toc")}
        contents = index.TOC.read(storage, name, schema=whoosh_schema(name))
        segments = [Segment(directory, entry) for entry in contents.segments]
        return cls(directory, name, segments, contents.generation)

    def replace(self, pages: list[int], documents: list[Document]) -> None:
        """Commit these documents in place of whatever is held for these pages."""
        deleted = [segment.delete(np.array(pages)) for segment in self.segments]
        if documents:
            self.segments.append(self._write(documents))
        if documents or any(deleted):
            self.commit()

    def swap(self, old: list[Segment], new: Segment) -> None:
        self.segments = [segment for segment in self.segments if segment not in old] + [new]
        self.commit()

    def commit(self) -> None:
        self.segments = [segment for segment in self.segments if segment.live.any()]
        self.generation += 1
        storage, entries = filestore.FileStorage(str(self.directory)), [s.entry for s in self.segments]
        index.TOC(whoosh_schema(self.name), entries, self.generation).write(storage, self.name)
        # Also whatever a killed indexer left half written.
        index.clean_files(storage, self.name, self.generation, entries)
        for leftover in self.directory.glob(f"_{self.name}_*.toc.*"):
            leftover.unlink()

    def _write(self, documents: list[Document]) -> Segment:
        rows = np.array([(doc.page, doc.original, doc.date, doc.language, 0) for doc in documents], ROW)
        values = {field: [doc.values[field] for doc in documents] for field in FIELDS_OF[self.name]}
        worded = invert_words({field: values[field] for field in values if field in WORD_FIELDS})
        postings = {}
        for field in values:
            if field in worded:
                postings[field], rows["lengths"][:, WORD_FIELDS.index(field)] = worded[field]
            else:
                postings[field] = invert_values(values[field])
        stored = ({"page": document.page, **document.stored} for document in documents)
        return write_segment(self.directory, self.name, rows, stored, postings.items())
