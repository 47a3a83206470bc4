"""One OpenSearch index, through the official client, with errors that hold no password."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from webmine.errors import WebmineError
from webmine.publish.documents import FORMAT, index_definition

try:
    from opensearchpy import OpenSearch, exceptions
    from opensearchpy.helpers import streaming_bulk
except ImportError:
    raise WebmineError("Publishing needs OpenSearch's client: pip install 'webmine[opensearch]'") from None

_REQUEST_BYTES = 10 * 2**20
logging.getLogger("opensearch").setLevel(logging.ERROR)  # it warns of each failure, with a traceback


class Target:
    def __init__(self, url: str, ca_certs: Path | None = None) -> None:
        try:
            parts = urlsplit(url)
            usual_port = {"http": 80, "https": 443}[parts.scheme]
            port = parts.port or usual_port
            # With a stray @, part of the password would pass for the address.
            if not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
        except (ValueError, KeyError):
            raise WebmineError(
                "--to cannot be read. Write it as https://USER:PASSWORD@HOST:9200/INDEX, with any / ? # or @"
                " in the password percent-encoded."
            ) from None
        prefix, _, index = parts.path.rstrip("/").rpartition("/")
        self.index = index or "webmine"
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{prefix}/{self.index}"
        host = {
            "host": parts.hostname,
            "port": port,
            "url_prefix": prefix,
            "use_ssl": parts.scheme == "https",
        }
        login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        certificates: dict[str, Any] = {"ca_certs": str(ca_certs)} if ca_certs else {}
        self._client = OpenSearch([host], http_auth=login, timeout=120, max_retries=1, **certificates)

    def close(self) -> None:
        self._client.close()

    def prepare(self, shards: int) -> str:
        """Make the index unless it is there. Gives its UUID."""
        with self._explained():
            if not self._client.indices.exists(index=self.index):
                self._client.indices.create(index=self.index, body=index_definition(shards))
            found = list(self._client.indices.get(index=self.index).values())
        if len(found) != 1 or found[0]["mappings"].get("_meta") != {"webmine_format": FORMAT}:
            raise WebmineError(
                f"{self.name} is not an index that this webmine made. End --to with another name."
            )
        return found[0]["settings"]["index"]["uuid"]

    def send(self, actions: Iterable[dict[str, Any]]) -> dict[str, str]:
        """Why, by id, for each action that was refused."""
        refusals = {}
        with self._explained():
            for _, result in streaming_bulk(
                self._client,
                actions,
                index=self.index,
                max_chunk_bytes=_REQUEST_BYTES,
                max_retries=4,  # when it is too busy
                raise_on_error=False,
                yield_ok=False,
            ):
                [item] = result.values()
                if error := item.get("error"):  # a deletion of what is not there has none
                    refusals[item["_id"]] = f"{error.get('type')}: {error.get('reason')}"
        return refusals

    def refresh(self) -> None:
        with self._explained():
            self._client.indices.refresh(index=self.index)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.SSLError as error:
            raise WebmineError(
                f"TLS to {self.name} failed: {error.error}. Check https, or pass --ca-certs."
            ) from None
        except exceptions.ConnectionError:
            raise WebmineError(
                f"OpenSearch does not answer at {self.name}. Check the address; the same command resumes."
            ) from None
        except (exceptions.AuthenticationException, exceptions.AuthorizationException):
            raise WebmineError(
                f"{self.name} refused the user. Check its name, password and rights."
            ) from None
        except exceptions.OpenSearchException as error:
            raise WebmineError(
                f"{self.name} refused a request: {str(error)[:300]}. Check that it is OpenSearch."
            ) from None
