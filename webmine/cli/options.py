"""The options that every command takes."""

from pathlib import Path
from typing import Annotated

import typer

from webmine.errors import WebmineError
from webmine.folder import DEFAULT_DIR, Folder
from webmine.misspellings import check_settings

Dir = Annotated[Path | None, typer.Option("--dir", help=f"The crawl's folder; {DEFAULT_DIR} unless given.")]
Set = Annotated[
    list[str] | None, typer.Option("--set", "-s", metavar="NAME=VALUE", help="A setting; may be repeated.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SkipOptedOut = Annotated[
    bool, typer.Option("--skip-opted-out", help="Leave out pages that reserve mining or AI rights.")
]
PaceOption = Annotated[
    str | None, typer.Option(help="polite (the default), gentle, or owner for your own sites.")
]
MaxPages = Annotated[
    int | None, typer.Option(min=1, help="Stop after this many pages; the rest stay pending.")
]


def folder_of(directory: Path | None, assignments: list[str] | None) -> Folder:
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise WebmineError("A setting is written -s NAME=VALUE, and one of these has no `=`.")
        settings[name] = value
    check_settings(settings)
    if directory:
        settings["WEBMINE_DIR"] = str(directory)
    return Folder.of(settings)


def crawled_folder(directory: Path | None, assignments: list[str] | None) -> Folder:
    """The folder, for a command that needs a crawl to be there."""
    folder = folder_of(directory, assignments)
    folder.require_crawl()
    return folder
