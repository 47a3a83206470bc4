"""Search over a crawl: `Searcher(folder).search("words")`. Nothing heavy is imported until it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webmine.search.results import Hit, Results
    from webmine.search.searcher import Searcher

__all__ = ["Hit", "Results", "Searcher"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'searcher' if name == 'Searcher' else 'results'}"), name)
