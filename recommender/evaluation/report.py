"""The results of `evaluate` as one HTML page that needs nothing else: a table and SVG plots."""

from importlib.resources import files
from pathlib import Path

import jinja2

from recommender.errors import InputError
from recommender.evaluate import Result


def write_report(path: Path, source: str, results: list[Result], n: int) -> None:
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        source=source, results=results, n=n
    )
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --report.") from None
