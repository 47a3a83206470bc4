"""The routes that every audience gets: the search page, its API, and the way out to a result."""

import json
from collections import defaultdict
from functools import partial
from typing import Annotated, Any

from anyio import from_thread
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from webmine.corpus import Corpus
from webmine.database import JSON_LIST
from webmine.search import Hit, Searcher, directory
from webmine.search.query import LONGEST_QUERY
from webmine.urls import resolve
from webmine.web.answers import page_answer
from webmine.web.clicks import visitor_token
from webmine.web.reading import Excerpt, Paging, read_only
from webmine.web.search_form import PERIODS, SearchForm
from webmine.web.search_pool import search_as_json

router = APIRouter()

HITS_SHOWN = 10
MOST_HITS = 1000
_COPIES_SHOWN = 20
_VISITOR = "webmine_visitor"
_YEAR = 365 * 86400


@router.get("/api/search")
async def api_search(
    request: Request,
    q: Annotated[str, Query(description="Words and operators.")],
    limit: Annotated[int, Query(ge=0, le=MOST_HITS)] = HITS_SHOWN,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    fold: Annotated[bool, Query(description="Show near copies as one result.")] = True,
    facets: Annotated[bool, Query(description="Count the matches by site and by type.")] = False,
    explain: Annotated[bool, Query(description="Give the parts of each score.")] = False,
) -> Response:
    """The best pages for a query, as `webmine search --json` gives them."""
    found = await request.app.state.searches.run(
        search_as_json, q, limit=limit, offset=offset, fold=fold, facets=facets, explain=explain
    )
    return Response(found, media_type="application/json")


@router.get("/api/complete")
async def api_complete(
    request: Request, q: str, limit: Annotated[int, Query(ge=0, le=50)] = 8
) -> dict[str, Any]:
    """Whole queries that finish the last word of this one."""
    completions = await request.app.state.searches.run(Searcher.complete, q, limit)
    return {"query": q, "completions": completions}


@router.get("/", include_in_schema=False)
def search_page(request: Request, form: Annotated[SearchForm, Query()]) -> Response:
    folder, searches = request.app.state.folder, request.app.state.searches
    is_built = directory.is_built(folder.index_dir)
    if not (form.query and is_built):
        with read_only(folder) as corpus:
            pages, sites = corpus.db.execute(
                "SELECT count(*), count(DISTINCT site) FROM pages WHERE state = 'indexed'"
            ).fetchone()
        return page_answer(request, "search/welcome.html", form=form, pages=pages * is_built, sites=sites)
    offset = (form.page - 1) * HITS_SHOWN
    options = {"limit": HITS_SHOWN, "offset": offset, "fold": not form.copies, "facets": True}
    results = from_thread.run(partial(searches.run, Searcher.search, form.query, **options))
    paging = Paging(form.page, HITS_SHOWN, results.total)
    if paging.number > paging.last:
        return RedirectResponse(form.link(page=paging.last))
    with read_only(folder) as corpus:
        copies = _exact_copies(corpus, results.hits)
    values = {"form": form, "results": results, "paging": paging, "copies": copies, "periods": PERIODS}
    return page_answer(request, "search/results.html", **values)


def _exact_copies(corpus: Corpus, hits: list[Hit]) -> dict[int, Excerpt[str]]:
    """They are not in the index, so unfolding a search does not bring them out."""
    urls = defaultdict(list)
    for original, url in corpus.db.execute(
        f"SELECT duplicate_of, url FROM pages WHERE duplicate_of IN {JSON_LIST} AND exact_copy",
        (json.dumps([hit.page_id for hit in hits]),),
    ):
        urls[original].append(url)
    return {hit.page_id: Excerpt.of(urls[hit.page_id], _COPIES_SHOWN) for hit in hits}


@router.get("/go", include_in_schema=False)
def go(
    request: Request,
    url: str,
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    position: Annotated[int, Query(ge=1, le=10**9)] = 1,
) -> Response:
    """Log a click, and lead to the page as the corpus spells its URL."""
    with read_only(request.app.state.folder) as corpus:
        page = corpus.find(resolved) if (resolved := resolve(url)) else None
    if page is None or not page["searchable"]:
        raise HTTPException(404, "This link leads only to pages in the index, and that one is not in it.")
    answer = Response(status_code=303, headers={"Location": page["url"], "Cache-Control": "no-store"})
    if _is_a_click(request):
        visitor = visitor_token(request.cookies.get(_VISITOR))
        request.app.state.clicks.add(visitor, q, page["url"], position)
        answer.set_cookie(_VISITOR, visitor, max_age=_YEAR, path="/go", httponly=True, samesite="strict")
    return answer


def _is_a_click(request: Request) -> bool:
    """Not a prefetch, a link checker, or a link that another site holds."""
    is_ours = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    return is_ours and "sec-purpose" not in request.headers and "is_head" not in request.scope
