"""Splits, measures and the report behind `evaluate` and `tune`."""
