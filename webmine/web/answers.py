"""A template as the answer to a request."""

from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse

from webmine.web.rendering import render


def page_answer(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    is_owner = request.app.state.audience.is_owner
    return HTMLResponse(render(template, path=request.scope["path"], is_owner=is_owner, **values), status)
