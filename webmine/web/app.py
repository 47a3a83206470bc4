"""The application: which routes an audience gets, and how errors look."""

import logging
import sqlite3
from http import HTTPStatus

from anyio import BrokenWorkerProcess
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from webmine.database import advice
from webmine.errors import StorageError, WebmineError
from webmine.folder import Folder
from webmine.web import inspecting, searching
from webmine.web.answers import page_answer
from webmine.web.audience import Audience, Gate
from webmine.web.clicks import ClickLog
from webmine.web.rendering import ASSET_TYPES, asset
from webmine.web.report.latest import LatestReport
from webmine.web.search_pool import BusyError, SearchPool

logger = logging.getLogger(__name__)

_EXPLAINED = (HTTPException, RequestValidationError, WebmineError, sqlite3.DatabaseError, BrokenWorkerProcess)


def application(folder: Folder, audience: Audience, searches: SearchPool) -> ASGIApp:
    """Every route is a GET, and none can change or start a crawl."""
    # The stock pages that show the schema load their scripts from a CDN.
    app = FastAPI(
        title="webmine", version="1", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    app.include_router(searching.router)
    if audience.is_owner:
        app.include_router(inspecting.router)
    app.add_route("/static/{name}", _static)
    app.add_route("/robots.txt", lambda _: PlainTextResponse("User-agent: *\nDisallow: /\n"))
    for kind in _EXPLAINED:
        app.add_exception_handler(kind, _explain)
    app.state.folder, app.state.audience, app.state.searches = folder, audience, searches
    app.state.clicks, app.state.reports = ClickLog(folder), LatestReport(folder)
    return Gate(app, audience)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in ASSET_TYPES:
        raise HTTPException(404)
    return Response(asset(name), media_type=ASSET_TYPES[name], headers={"Cache-Control": "max-age=31536000"})


async def _explain(request: Request, error: Exception) -> Response:
    status, message = _status_and_message(error)
    if status == 503 and not request.app.state.audience.is_owner:  # the message names files and servers
        if not isinstance(error, BusyError):
            logger.warning(message)
        message = "Search is not available just now. Try again later."
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    heading = HTTPStatus(status).phrase.capitalize()
    return page_answer(request, "error.html", status, heading=heading, message=message)


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404, detail="Not Found"):
            return 404, "There is nothing at this address."
        case HTTPException(status_code=405):
            return 405, "This server only answers GET, and changes nothing."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, " ".join(f"Parameter {it['loc'][-1]}: {it['msg']}." for it in error.errors())
        case sqlite3.DatabaseError():
            return 503, f"Cannot read the crawl's folder: {error}. {advice(error)}"
        case BrokenWorkerProcess():
            return 503, "A search process ended unexpectedly, and will be replaced. Try again."
    return 503 if isinstance(error, StorageError | BusyError) else 400, str(error)
