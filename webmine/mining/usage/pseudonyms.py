"""Visitors' pseudonyms: the same from run to run in one folder, and no clue to anyone without its key."""

import os
import re
import secrets
from contextlib import suppress
from hashlib import blake2b
from tempfile import NamedTemporaryFile

import numpy as np
import polars as pl

from webmine.errors import WebmineError
from webmine.folder import Folder

_HEADING = b"webmine-usage-key 1 "


class Pseudonyms:
    def __init__(self, folder: Folder) -> None:
        self._keyed = blake2b(key=_key(folder), digest_size=8)

    def of(self, requests: pl.DataFrame) -> pl.Series:
        """One number for each address and browser, so that people who share an address are told apart."""
        who = requests.select(pl.concat_str("client", "agent", separator=" ")).to_series()
        names = who.unique()
        digests = []
        for name in names.cast(pl.Binary).to_list():
            keyed = self._keyed.copy()
            keyed.update(name)
            digests.append(keyed.digest())
        numbers = pl.Series(np.frombuffer(b"".join(digests), "<u8"))
        return who.replace_strict(names, numbers, return_dtype=pl.UInt64).cast(pl.UInt64)


def _key(folder: Folder) -> bytes:
    path = folder.path / "usage.key"
    if not path.exists():
        folder.create()
        # The file is private from its first byte, and of two runs at once the first wins.
        with NamedTemporaryFile(dir=folder.path, buffering=0) as draft, suppress(FileExistsError):
            draft.write(_HEADING + secrets.token_hex(32).encode() + b"\n")
            os.link(draft.name, path)
    if found := re.fullmatch(_HEADING + rb"([0-9a-f]{64})\s*", path.read_bytes()):
        return found[1]
    raise WebmineError(f"{path} is damaged. Restore it, or delete it to give every visitor a new pseudonym.")
