"""Whoosh's modules, imported without the warnings that its source raises when Python compiles it."""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from whoosh import analysis, fields, formats, index, qparser
    from whoosh.codec import whoosh3
    from whoosh.filedb import filestore
    from whoosh.util import numeric

__all__ = ["analysis", "fields", "filestore", "formats", "index", "numeric", "qparser", "whoosh3"]
