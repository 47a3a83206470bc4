"""What counts as a word in topics and labels."""

import polars as pl

# Chinese and Japanese have no spaces, so there each ideograph is a word.
_WORD = r"\p{Han}|[\p{L}--\p{Han}][\p{L}\p{M}\d--\p{Han}]+"


def words_of(texts: list[str]) -> pl.Series:
    """A list for each text."""
    return pl.Series("word", texts).str.to_lowercase().str.extract_all(_WORD)
