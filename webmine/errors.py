"""The errors that users meet. Each message names the cause and the way out, on one line."""


class WebmineError(Exception):
    """Something that the user can put right; commands print it without a traceback."""


class UnreadableError(Exception):
    """One document is broken or past a limit. Its URL fails with this reason, and the crawl goes on."""


class StorageError(WebmineError):
    """The crawl's own state could not be read or written."""
