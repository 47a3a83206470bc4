"""Scrapy's cookies, offline, and at no cost on sites that set none."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response

from webmine.urls import public_suffixes

# Scrapy's own would download the public suffix list at the first cookie, and block the crawl meanwhile.
cookies._split_domain = public_suffixes()


class CookiesMiddleware(cookies.CookiesMiddleware):
    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if self.jars or request.cookies or b"Cookie" in request.headers:
            super().process_request(request)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Response:
        if b"Set-Cookie" in response.headers:
            super().process_response(request, response)
        return response
