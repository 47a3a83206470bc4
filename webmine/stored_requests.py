"""A Scrapy request as JSON. Nothing is pickled, and no credential is written."""

import json
from base64 import b64decode, b64encode
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

_SECRET_HEADERS = (b"Authorization", b"Proxy-Authorization", b"X-Api-Key", b"X-Auth-Token")


def request_to_json(request: Request, spider: Spider) -> str:
    """Raises ValueError for a request that JSON would alter, or that holds a credential."""
    fields = request.to_dict(spider=spider)
    meta, headers = fields["meta"], fields["headers"]
    has_cookie = request.cookies or (b"Cookie" in headers and meta.get("dont_merge_cookies"))
    has_userinfo = "@" in request.url.split("/", 3)[2] or "@" in (meta.get("proxy") or "")
    if has_cookie or has_userinfo or "http_pass" in meta or any(name in headers for name in _SECRET_HEADERS):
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


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_plain(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    return value is None or type(value) in (str, int, float, bool)
