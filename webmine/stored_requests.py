"""A Scrapy request as JSON. Nothing is pickled, and no credential is written."""

import json
import re
from base64 import b64decode, b64encode
from enum import Enum
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

_SECRET_HEADER = re.compile(rb"auth|token|secret|key|pass|session|credential", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    rb"""(pass(word|wd|phrase|code)?|pwd|secret)(%5D|\])?["']?\s*[=:\r]""", re.IGNORECASE
)


def request_to_json(request: Request, spider: Spider) -> str:
    """Raises ValueError for a request that JSON would alter, or that holds a credential."""
    fields = request.to_dict(spider=spider)
    headers = fields["headers"]
    if _holds_credentials(request, spider):
        raise ValueError("it holds credentials, which are never stored")
    headers.pop(b"Cookie", None)  # the cookie jar sets it afresh
    fields["headers"] = {
        name.decode("latin-1"): [it.decode("latin-1") for it in headers[name]] for name in headers
    }
    fields["body"] = b64encode(fields["body"]).decode()
    del fields["id"]
    try:
        text = json.dumps(fields)
    except TypeError as error:
        raise ValueError(str(error)) from None
    if not _is_plain(fields):
        raise ValueError("JSON would change a tuple, a key or a subclass in it")
    return text


def request_from_json(text: str, spider: Spider) -> Request:
    fields = json.loads(text)
    fields["headers"] = {
        name: [it.encode("latin-1") for it in values] for name, values in fields["headers"].items()
    }
    fields["body"] = b64decode(fields["body"])
    # The store may be shared, so a name in it chooses among the request classes here, and imports nothing.
    name = fields.pop("_class", None)
    classes = [Request]
    for known in classes:
        classes += known.__subclasses__()
        if name == f"{known.__module__}.{known.__name__}":
            fields["_class"] = known
    return request_from_dict(fields, spider=spider)


def _holds_credentials(request: Request, spider: Spider) -> bool:
    meta = request.meta
    has_jar = spider.settings.getbool("COOKIES_ENABLED") and not meta.get("dont_merge_cookies")
    return bool(
        request.cookies
        or (b"Cookie" in request.headers and not has_jar)
        or any(map(_SECRET_HEADER.search, request.headers))
        or _SECRET_FIELD.search(request.body)
        or "http_pass" in meta
        or "@" in request.url.split("/", 3)[2] + (meta.get("proxy") or "")
    )


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_plain(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    # lxml's strings, which link extractors put in `meta`, are a subclass.
    return value is None or (isinstance(value, str | int | float) and not isinstance(value, Enum))
