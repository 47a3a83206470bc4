"""An extension that freezes its worker once, at the worst moment: with a request on its way out."""

import signal

from scrapy import signals


class Freezer:
    is_spent = False

    @classmethod
    def from_crawler(cls, crawler):
        freezer = cls()
        crawler.signals.connect(freezer.freeze, signals.request_reached_downloader)
        return freezer

    def freeze(self, request):
        if request.url.endswith("/frozen") and not self.is_spent:
            self.is_spent = True
            signal.raise_signal(signal.SIGSTOP)
