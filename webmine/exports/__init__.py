"""A crawl as files that other tools read, streamed from one snapshot of the corpus."""
