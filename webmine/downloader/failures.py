"""Scrapy's responses and exceptions, in the worker's words."""

import re
import ssl

from scrapy import exceptions
from scrapy.http import Response

from webmine.records import Cause
from webmine.worker.answers import Answer, Failure

_TLS_CONTEXT = re.compile(r" ssl:(<[^>]*>|\w+)")  # aiohttp shows it in every connection error


class RefusedError(exceptions.IgnoreRequest):
    """The request was not made, or not finished, for a reason of our own."""

    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


def answer_of(response: Response) -> Answer:
    headers = {
        name.decode("latin-1").lower(): [value.decode(errors="replace") for value in values]
        for name, values in response.headers.items()
    }
    return Answer(response.status, headers, response.body)


def failure_of(error: BaseException, attempts: int) -> Failure:
    detail = " ".join(_TLS_CONTEXT.sub("", str(error)).split())[:300]
    origin = error.__cause__
    if isinstance(error, RefusedError):
        return Failure(error.cause, str(error))
    if isinstance(error, exceptions.CannotResolveHostError):
        return Failure("dns", detail, attempts)
    if "WRONG_VERSION_NUMBER" in detail:
        return Failure("tls", "The server does not speak TLS on this port. Try http:// instead.", attempts)
    if isinstance(origin, ssl.SSLError):
        return Failure("tls", f"The TLS connection or its certificate cannot be trusted: {detail}", attempts)
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Failure("refused", f"No connection could be made: {detail}", attempts)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return Failure("timeout", f"It timed out (DOWNLOAD_TIMEOUT). {detail}", min(attempts, 2))
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in detail:
        return Failure("limit", f"Its body is too large, past the size limit (DOWNLOAD_MAXSIZE). {detail}")
    if isinstance(error, exceptions.DownloadFailedError | exceptions.ResponseDataLossError | OSError):
        return Failure("network", f"The connection failed: {detail}", attempts)
    return Failure("error", f"{type(error).__name__}: {detail}")
