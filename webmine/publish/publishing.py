"""One pass over the corpus: send what differs from the receipts, and delete what has gone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.publish.documents import Version, source_of, versions
from webmine.publish.receipts import Receipts
from webmine.publish.target import Target

T = TypeVar("T")
BATCH = 500


@dataclass
class Report:
    sent: int = 0
    unchanged: int = 0
    deleted: int = 0
    refused: dict[str, str] = field(default_factory=dict)  # why, by URL


def publish(folder: Folder, target: Target, shards: int, progress: Callable[[int, int], None]) -> Report:
    """Safe to stop at any moment. What was refused is sent again by the next run."""
    lock = folder.try_lock("publish")
    if lock is None:
        raise WebmineError(f"Another `webmine publish` is using {folder.path}. Wait for it to end.")
    with lock, Corpus(folder) as corpus, closing(Receipts(folder, target.prepare(shards))) as receipts:
        report, total = Report(), corpus.value("SELECT count(*) FROM pages WHERE searchable")
        for batch in _batches(versions(corpus)):
            changed = [version for version in batch if not receipts.is_current(version)]
            urls = {version.id: version.fields["url"] for version in changed}
            receipts.expect(urls)
            refusals = target.send(_action(corpus, version) for version in changed)
            receipts.confirm(version for version in changed if version.id not in refusals)
            report.sent += len(changed) - len(refusals)
            report.unchanged += len(batch) - len(changed)
            report.refused |= {urls[refused]: why for refused, why in refusals.items()}
            progress(report.sent + report.unchanged, total)
        for urls in map(dict, _batches(receipts.unmet().items())):
            receipts.expect(urls)
            refusals = target.send(map(_deletion, urls))
            receipts.forget(urls.keys() - refusals.keys())
            report.deleted += len(urls) - len(refusals)
            report.refused |= {urls[refused]: why for refused, why in refusals.items()}
    target.refresh()
    return report


def _action(corpus: Corpus, version: Version) -> dict[str, Any]:
    source = source_of(corpus, version)
    return {"_id": version.id, "_source": source} if source else _deletion(version.id)


def _deletion(document_id: str) -> dict[str, Any]:
    return {"_op_type": "delete", "_id": document_id}


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, BATCH)), [])
