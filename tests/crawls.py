"""One crawl's folder, driven as users drive it: through `scrapy crawl` and `webmine`."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from webmine import standing
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.store import open_store

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Found:
    urls: list
    total: int


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def is_alive(pid):
    try:
        return state_of(pid) != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Crawl:
    """Options in capitals are settings; the rest are the spider's. The pace is `owner` unless set."""

    def __init__(self, path, **settings):
        self.path, self.settings = path, settings
        self.log = ""
        self._processes = []

    def __call__(self, *seeds, spider="web", code=0, **options):
        command = self.command(*seeds, spider=spider, **options)
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180)
        self.log = done.stderr
        assert done.returncode == code, self.log
        assert "Traceback" not in self.log and "Warning:" not in self.log, self.log
        return self

    def refresh(self, **options):
        return self(spider="refresh", **{"all": "true", **options})

    def start(self, *seeds, spider="web", **options):
        """In the background; its log goes to `process.log`."""
        log = self.path.with_name(f"{self.path.name}-{len(self._processes)}.log")
        # In its own group: the kernel wakes the stopped members of one whose shell has ended.
        with log.open("w") as file:
            process = subprocess.Popen(
                self.command(*seeds, spider=spider, **options), cwd=ROOT, stderr=file, process_group=0
            )
        process.log = log
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
            if log := getattr(process, "log", None):  # pytest shows it if the test failed
                print(f"--- {log.name}, exit code {process.returncode}\n{log.read_text()[-3000:]}")

    def command(self, *seeds, spider="web", **options):
        options = {"WEBMINE_DIR": self.path, "WEBMINE_PACE": "owner", **self.settings, **options}
        if seeds:
            options["seeds"] = ",".join(seed if isinstance(seed, str) else seed.url() for seed in seeds)
        flags = [
            part
            for name, value in options.items()
            for part in ("-s" if name.isupper() else "-a", f"{name}={value}")
        ]
        return [sys.executable, "-m", "scrapy", "crawl", spider, *flags]

    def webmine(self, *arguments, code=0):
        flags = [part for name, value in self.settings.items() for part in ("-s", f"{name}={value}")]
        command = [sys.executable, "-m", "webmine", *map(str, arguments), "--dir", str(self.path), *flags]
        done = subprocess.run(command, cwd=self.path.parent, capture_output=True, text=True, timeout=180)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    @property
    def folder(self):
        return Folder(self.path, self.settings)

    def search(self, query):
        from webmine.search import Searcher

        with Searcher(self.folder) as searcher:
            results = searcher.search(query, limit=1000)
        return Found([] if results.partial else [hit.url for hit in results.hits], results.total)

    def why(self, url):
        with Corpus(self.folder) as corpus, open_store(self.folder) as store:
            return standing.why(corpus, store, url)

    @property
    def states(self):
        with Corpus(self.folder) as corpus, open_store(self.folder) as store:
            return {
                state: count for state, count in standing.status(corpus, store)["states"].items() if count
            }

    def export(self, what, *options):
        return [json.loads(line) for line in self.webmine("export", what, *options).stdout.splitlines()]
