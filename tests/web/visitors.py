"""A real server in a thread, and a plain visitor to it."""

import json
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser

from tests.crawls import wait_until
from webmine.web.app import application
from webmine.web.audience import Audience
from webmine.web.search_pool import SearchPool
from webmine.web.server import listen, server_for, url_of


@dataclass
class Document:
    text: str
    status: int = 200
    headers: object = None

    def json(self):
        return json.loads(self.text)

    def all(self, selector):
        """The text of each element, with its spaces tidied."""
        return [" ".join(node.text().split()) for node in LexborHTMLParser(self.text).css(selector)]

    def one(self, selector):
        [text] = self.all(selector)
        return text

    def links(self, selector):
        return [node.attributes["href"] for node in LexborHTMLParser(self.text).css(selector)]


@dataclass
class Visitor:
    origin: str

    def get(self, path, *, method="GET", headers=None, **parameters):
        with closing(HTTPConnection(self.origin.removeprefix("http://"), timeout=60)) as connection:
            target = f"{path}?{urlencode(parameters)}" if parameters else path
            connection.request(method, target, headers=headers or {})
            answer = connection.getresponse()
            return Document(answer.read().decode(), answer.status, answer.headers)

    def report(self):
        wait_until(lambda: self.get("/report").status != 202)
        return self.get("/report")


@contextmanager
def serving(folder, **audience):
    with listen("127.0.0.1", 0) as listener:
        server = server_for(application(folder, Audience.of("127.0.0.1", **audience), SearchPool(folder, 1)))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Visitor(url_of(listener).removesuffix("/"))
        finally:
            server.should_exit = True
            thread.join()
