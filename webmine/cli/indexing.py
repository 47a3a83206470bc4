"""Running the indexer: once, or until it is stopped."""

import signal
import threading

from webmine.cli.output import tell
from webmine.cli.progress import Meter
from webmine.folder import Folder
from webmine.indexer import open_indexer


def catch_up(folder: Folder, *, rebuild: bool) -> None:
    with open_indexer(folder) as indexer, Meter() as meter:
        taken = indexer.catch_up(rebuild=rebuild, progress=meter.counting("Pages indexed"))
    tell(f"The index is up to date. Visits taken in: {taken:,}.")


def adopt(folder: Folder) -> None:
    with open_indexer(folder) as indexer:
        tell(f"{indexer.take_over():,} URLs are queued again, for `webmine crawl` or the fleet to fetch.")


def follow_until_stopped(folder: Folder) -> None:
    stop = threading.Event()

    def finish(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once, which is safe too
        threading.Thread(target=stop.set).start()  # this thread may hold the event's lock

    signal.signal(signal.SIGINT, finish)
    signal.signal(signal.SIGTERM, finish)
    with open_indexer(folder) as indexer:
        tell("Following the crawl. Ctrl-C catches up and ends.")
        indexer.follow(stop)
