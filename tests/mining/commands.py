"""The `webmine` command, run in this process on a test's own folder."""

import json
import math
import sys

import pytest

from tests.corpora import fetched, take
from webmine.cli import main, progress
from webmine.corpus import Corpus
from webmine.folder import Folder

SITE = "https://example.com"


def page(path, text, title="", links="", head="", **fields):
    html = f"<html lang=en><title>{title or path}</title>{head}<main><p>{text}</p>{links}</main></html>"
    return fetched(SITE + path, html, **fields)


class Commands:
    def __init__(self, tmp_path, capsysbinary, monkeypatch):
        self.folder = Folder(tmp_path / "crawl")
        self._capture, self._monkeypatch = capsysbinary, monkeypatch

    def take(self, *outcomes):
        with Corpus(self.folder) as corpus:
            take(corpus, outcomes)

    def __call__(self, *arguments):
        code, out, self.messages = self._run(arguments)
        assert not code, self.messages
        return out.decode()

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def lines(self, *arguments):
        return [json.loads(line) for line in self(*arguments).split("\n") if line]

    def refusal(self, *arguments):
        code, _, message = self._run(arguments)
        assert code and message.count("\n") == 1
        return message

    def _run(self, arguments):
        self._monkeypatch.setattr(
            sys, "argv", ["webmine", *map(str, arguments), "--dir", str(self.folder.path)]
        )
        self._monkeypatch.setattr(
            sys, "unraisablehook", sys.unraisablehook
        )  # to have pytest's back afterwards
        with pytest.raises(SystemExit) as end:
            main()
        out, err = self._capture.readouterr()
        return end.value.code, out, err.decode()


@pytest.fixture
def webmine(tmp_path, capsysbinary, monkeypatch):
    monkeypatch.setattr(
        progress, "_LINE_SECONDS", math.inf
    )  # a slow machine must say no more than a quick one
    return Commands(tmp_path, capsysbinary, monkeypatch)
