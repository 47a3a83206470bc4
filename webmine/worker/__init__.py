"""One worker: it joins the frontier to the store, and is told the time. It does not know Scrapy."""
