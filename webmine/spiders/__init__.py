"""The spiders: `web`, `refresh` and `focused`."""
