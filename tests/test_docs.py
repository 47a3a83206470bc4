"""The manual says what the product does."""

import re
import shlex
import subprocess
import sys

import pytest
import typer

from demo.sample_site import sample_site
from recommender.cli.commands import app as recommender
from tests.crawls import ROOT
from webmine.addon import DEFAULTS
from webmine.cli import app as webmine
from webmine.misspellings import SETTINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands_in(page):
    for block in re.findall(r"^```\w*\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        for line in block.replace("\\\n", " ").splitlines():
            if re.match(r"(\$ )?(webmine|recommender) ", line):
                yield shlex.split(re.split(r" [|>] ", line.removeprefix("$ "))[0], comments=True)


def test_every_setting_is_on_the_settings_page_and_no_other():
    source = "".join(file.read_text() for file in (ROOT / "webmine").rglob("*.py"))
    page = (ROOT / "docs/settings.md").read_text()
    assert (
        set(re.findall(r"WEBMINE_[A-Z_]+", page))
        == set(re.findall(r"WEBMINE_[A-Z_]+", source))
        == {*SETTINGS}
    )
    assert [name for name in DEFAULTS if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere_and_commands_and_options_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
    for program, *words in commands_in(page):
        command = typer.main.get_command({"webmine": webmine, "recommender": recommender}[program])
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z-]+", word)} <= known, words
        assert command.name, f"no such command: {words}"


def test_the_readmes_commands_run(tmp_path):
    (tmp_path / "demo").symlink_to(ROOT / "demo")
    printed = ""
    with sample_site() as url:
        for command in commands_in(ROOT / "README.md"):
            if "serve" not in command:  # it never ends; tests/web runs it
                words = [word.replace("https://example.com/", url) for word in command]
                done = subprocess.run(
                    [sys.executable, "-m", *words], cwd=tmp_path, capture_output=True, text=True
                )
                assert done.returncode == 0 and "Warning" not in done.stderr, (command, done.stderr)
                printed += done.stdout
    assert "Keeping a starter" in printed
    assert "bagels.html" in (tmp_path / "report.html").read_text()
