"""Crawl sites politely, keep them fresh and search them."""
