"""Downloader middlewares: robots.txt, cookies and credentials."""
