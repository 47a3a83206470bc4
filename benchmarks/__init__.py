"""Speed, memory and quality, each beside its peers: `make bench`."""
