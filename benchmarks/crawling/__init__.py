"""The crawl: beside its peers on real manuals, on many hosts, at scale, and under kills."""
