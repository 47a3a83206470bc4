"""Crawl policy: what to fetch next, and when. It knows neither Scrapy, the store nor the clock."""
