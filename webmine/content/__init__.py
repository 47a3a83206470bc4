"""From a response to a `Page`; fingerprints of its text; sitemaps and feeds; opt-outs."""

from webmine.content.documents import is_readable, read_document

__all__ = ["is_readable", "read_document"]
