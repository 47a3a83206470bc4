"""The routes that only the crawl's owner gets: a page's own view, the dashboard and the report."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from anyio import from_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from webmine import standing
from webmine.search import Searcher
from webmine.store import open_store
from webmine.web.answers import page_answer
from webmine.web.dashboard import RESULTS, list_pages, read_dashboard
from webmine.web.page_view import read_page_view
from webmine.web.reading import read_only

router = APIRouter()

Url = Annotated[str, Query(max_length=16384, description="A web address; its scheme may be left out.")]
PageNumber = Annotated[int, Query(ge=1, le=10**7)]
ListedState = Literal["indexed", "duplicate", "redirected", "excluded", "failed", "gone"]
_RELATED_SHOWN = 6


@router.get("/api/why")
def api_why(request: Request, url: Url) -> dict[str, str]:
    """Why a URL is, or is not, in the index, as `webmine why --json` says it."""
    folder = request.app.state.folder
    with read_only(folder) as corpus, open_store(folder) as store:
        return asdict(standing.why(corpus, store, url))


@router.get("/api/status")
def api_status(request: Request) -> dict[str, Any]:
    """The URLs in each state, the queue and the workers, as `webmine status --json` gives them."""
    folder = request.app.state.folder
    with read_only(folder) as corpus, open_store(folder) as store:
        return standing.status(corpus, store)


@router.get("/page", include_in_schema=False)
def page_view(request: Request, url: Url, links: PageNumber = 1, change: int = 0) -> Response:
    folder = request.app.state.folder
    with read_only(folder) as corpus, open_store(folder) as store:
        verdict = standing.why(corpus, store, url)
        page = corpus.find(verdict.url)
        view = page and read_page_view(corpus, page, links, change)
    related = (
        from_thread.run(request.app.state.searches.run, Searcher.related, page["id"], _RELATED_SHOWN)
        if page and page["searchable"]
        else []
    )
    return page_answer(request, "page.html", verdict=verdict, view=view, related=related)


@router.get("/dashboard", include_in_schema=False)
def dashboard(request: Request, host: Annotated[str, Query(max_length=300)] = "") -> Response:
    folder = request.app.state.folder
    with read_only(folder) as corpus, open_store(folder) as store:
        board = read_dashboard(corpus, store, host)
    return page_answer(request, "dashboard.html", board=board, host=host, results=RESULTS)


@router.get("/pages", include_in_schema=False)
def pages(request: Request, state: ListedState, cause: str = "", page: PageNumber = 1) -> Response:
    with read_only(request.app.state.folder) as corpus:
        rows, paging = list_pages(corpus, state, cause, page)
    return page_answer(request, "pages.html", state=state, cause=cause, rows=rows, paging=paging)


@router.get("/report", include_in_schema=False)
def report(request: Request) -> Response:
    latest, is_behind = request.app.state.reports.get()
    return page_answer(request, "report.html", 200 if latest else 202, report=latest, is_behind=is_behind)


@router.get("/report.html", include_in_schema=False)
def report_file(request: Request) -> Response:
    latest, _ = request.app.state.reports.get()
    if latest is None:
        return RedirectResponse("/report")
    return HTMLResponse(latest.file, headers={"Content-Disposition": 'attachment; filename="report.html"'})
