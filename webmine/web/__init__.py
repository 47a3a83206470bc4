"""What a crawl looks like in a browser: search, each page's own view, the dashboard and the site report."""
