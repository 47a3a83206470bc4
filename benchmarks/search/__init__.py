"""Search: its ranking and its speed beside stock Whoosh, tantivy and FTS5, and its cost at scale."""
