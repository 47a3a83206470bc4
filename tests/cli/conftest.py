from tests.mining.commands import webmine

__all__ = ["webmine"]
