"""Whoosh's files, written and read a whole array at a time. Only this package knows their layout."""
