"""The store in Redis, shared by a fleet. `lua/keys.lua` describes the keys."""

from webmine.store.redis.store import RedisStore

__all__ = ["RedisStore"]
