"""A sample site and sample ratings, and the scripts behind `make demo` and `make fleet`."""
