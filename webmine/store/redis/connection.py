"""Talking to Redis: scrapy-redis's settings, our Lua scripts, and errors that hold no password."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.retry import Retry
from scrapy.settings import BaseSettings
from scrapy_redis import get_redis_from_settings

from webmine.errors import StorageError, WebmineError
from webmine.folder import Folder
from webmine.frontier.partitions import PARTITIONS
from webmine.store.interface import StoreAwayError

FORMAT = 1
_PASSING = ("BUSY", "MASTERDOWN")
logger = logging.getLogger(__name__)


class Connection:
    """One crawl's keys in one Redis."""

    def __init__(self, folder: Folder, timeout: float) -> None:
        self.crawl = str(folder.settings.get("WEBMINE_NAME") or "webmine")
        self._client = _client(folder, timeout)
        given = self._client.connection_pool.connection_kwargs
        self.address = given.get("path") or f"{given.get('host', 'localhost')}:{given.get('port', 6379)}"
        self.database = given.get("db", 0)
        self._password = given.get("password")
        self._scripts: dict[str, Script] = {}
        try:
            self._check_server()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()

    def run(self, script: str, *arguments: Any) -> Any:
        """Run a file of `lua/`, in one round trip once Redis has seen it."""
        if script not in self._scripts:
            self._scripts[script] = self._client.register_script(_source(script))
        with self._explained():
            return self._scripts[script](args=(f"{self.crawl}:", *arguments))

    def call(self, command: str, key: str, *arguments: Any) -> Any:
        with self._explained():
            return self._client.execute_command(command, f"{self.crawl}:{key}", *arguments)

    def _check_server(self) -> None:
        with self._explained():
            info: Any = self._client.info()
        server = f"Redis at {self.address}"
        if int(str(info["redis_version"]).split(".")[0]) < 7 or info.get("cluster_enabled"):
            raise StorageError(
                f"{server} is older than version 7, or is a cluster. Use a single Redis 7 or later."
            )
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            raise StorageError(
                f"{server} is set to evict keys ({policy}), which would lose pages."
                " Set `maxmemory-policy noeviction`."
            )
        if (found := self.call("GET", "format")) not in (None, b"%d" % FORMAT):
            raise StorageError(
                f"The crawl {self.crawl!r} in {server} has format {found.decode(errors='replace')},"
                f" and this webmine reads {FORMAT}. Upgrade webmine, or choose another WEBMINE_NAME."
            )
        if not info.get("aof_enabled"):
            logger.warning(
                f"{server} has no append-only file, so a restart loses pages. Set `appendonly yes`."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.RedisError as error:
            raise self._explain(error) from None  # the original may quote the password

    def _explain(self, error: exceptions.RedisError) -> StorageError:
        server = f"Redis at {self.address}"
        said = str(error).replace(self._password, "***") if self._password else str(error)
        said = said.partition(" script: ")[0].rstrip(". ")
        if isinstance(error, exceptions.AuthenticationError):
            return StorageError(f"{server} refused the user name or password. Check WEBMINE_REDIS_URL.")
        away = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError)
        if isinstance(error, (*away, exceptions.MasterDownError)) or said.startswith(_PASSING):
            return StoreAwayError(f"{server} is away: {said}. Start it, or check its address.")
        if isinstance(error, exceptions.OutOfMemoryError):
            return StorageError(
                f"{server} is out of memory. Raise its `maxmemory`, or run `webmine index` to drain the"
                " backlog; then start the workers again."
            )
        if "MISCONF" in said:
            return StorageError(
                f"{server} cannot write to its disk. Free some space, and see its log: {said}."
            )
        return StorageError(f"{server} refused a command: {said}. Check its log, and WEBMINE_NAME.")


def _client(folder: Folder, timeout: float) -> Redis:
    url = str(folder.redis_url)
    try:
        parts = urlsplit(url)
        if (
            "@" in parts.path + parts.query + parts.fragment
        ):  # part of the password would pass for the address
            raise ValueError
        given = BaseSettings({"REDIS_PARAMS": folder.settings.get("REDIS_PARAMS") or {}})
        parameters = {
            "socket_timeout": timeout,
            "socket_connect_timeout": timeout,
            "retry_on_timeout": False,
            "retry": Retry(NoBackoff(), 0),  # a worker must not block past its lease
            **given.getdict("REDIS_PARAMS"),
            "decode_responses": False,
            "protocol": 2,
        }
        settings = {"REDIS_URL": url, "REDIS_DB": folder.settings.get("REDIS_DB"), "REDIS_PARAMS": parameters}
        client = get_redis_from_settings(BaseSettings(settings))
        client.connection_pool.connection_class(
            **client.connection_pool.connection_kwargs
        )  # checks the names
    except (ValueError, TypeError):
        raise WebmineError(
            "REDIS_URL or REDIS_PARAMS cannot be read. Write the URL as redis://:PASSWORD@HOST:PORT/DB,"
            " with any / ? # or @ in the password percent-encoded, and the parameters as JSON."
        ) from None
    return client


@cache
def _source(script: str) -> str:
    folder = files(__package__) / "lua"
    flags, _, body = (folder / f"{script}.lua").read_text().partition("\n")
    constants = f"local FORMAT, PARTITIONS = {FORMAT}, {PARTITIONS}"
    return "\n".join((flags, constants, (folder / "keys.lua").read_text(), body))
