"""The fleet, beside stock scrapy-redis."""
