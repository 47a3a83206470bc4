"""The model file: a ZIP of NumPy arrays and one JSON manifest. Nothing in it is unpickled."""

import json
import os
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue
from recommender.models import MODELS
from recommender.models.ease import Ease
from recommender.models.signals import Signals
from recommender.ratings.data import Ratings

FORMAT, VERSION = "recommender model", 1
MARK = b"manifest.npy"  # a ZIP begins with the name of its first member
CLASSES: dict[str, type] = {
    kind.__name__: kind for kind in (*MODELS.values(), Ratings, Catalogue, Ease, Signals)
}


def check_writable(path: str | Path) -> None:
    """Refuses, before any long work, a place where a model cannot or should not go."""
    path = Path(path)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else f"{path.parent} is missing or read-only"
        raise InputError(f"Cannot write {path}: {cause}. Choose another --out.")
    if path.exists() and (not path.is_file() or path.stat().st_size):
        with path.open("rb") as file:
            if MARK not in file.read(64):
                raise InputError(
                    f"{path} exists and is not a model, so it was left alone. Choose another --out."
                )


def write(path: str | Path, parts: dict[str, Any]) -> None:
    """Writes beside `path` and renames, so that a reader finds either the old model or the new."""
    check_writable(path)
    path, packer = Path(path), _Packer()
    manifest = {"format": FORMAT, "version": VERSION, "parts": packer.pack(parts), "objects": packer.objects}
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            encoded = np.frombuffer(json.dumps(manifest, separators=(",", ":")).encode(), np.uint8)
            np.savez(file, allow_pickle=False, manifest=encoded, **packer.arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    finally:
        draft.unlink(missing_ok=True)


def read(path: str | Path) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            if MARK not in file.read(64):
                raise InputError(
                    f"{path} is not a model file. Name the model first, or make one with: "
                    "recommender train RATINGS --out MODEL"
                )
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                manifest = json.loads(arrays["manifest"].tobytes())
                if (manifest["format"], manifest["version"]) != (FORMAT, VERSION):
                    raise InputError(
                        f"{path} has model format {manifest['version']}, and this release reads "
                        f"{VERSION}. Train it again."
                    )
                objects: list[Any] = []
                for name, state in manifest["objects"]:
                    objects.append(object.__new__(CLASSES[name]))
                    vars(objects[-1]).update(_unpack(state, arrays, objects))
                return _unpack(manifest["parts"], arrays, objects)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path, or train a model first."
        ) from None
    except (
        zipfile.BadZipFile,
        OSError,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
        SyntaxError,
    ):
        raise InputError(f"{path} is damaged or cut short. Copy it again, or train it again.") from None


class _Packer:
    """Plain values stay JSON; others become {kind: content}. An object is stored once, after its parts."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            self.arrays[name := str(len(self.arrays))] = value
            return {"array": name}
        if isinstance(value, csr_array):
            return {
                "sparse": [
                    *map(self.pack, (value.data, value.indices, value.indptr)),
                    list(map(int, value.shape)),
                ]
            }
        if isinstance(value, dict):
            return {"dict": {key: self.pack(part) for key, part in value.items()}}
        if isinstance(value, list | tuple):
            plain = not value or isinstance(value[0], str)
            return value if plain else {type(value).__name__: [self.pack(part) for part in value]}
        if type(value) in CLASSES.values():
            if id(value) not in self.numbers:
                state = self.pack({key: part for key, part in vars(value).items() if _is_state(value, key)})
                self.numbers[id(value)] = len(self.objects)
                self.objects.append([type(value).__name__, state])
            return {"object": self.numbers[id(value)]}
        return value.item() if isinstance(value, np.generic) else value


def _is_state(owner: object, key: str) -> bool:
    derived = isinstance(getattr(type(owner), key, None), cached_property)
    return not (derived or key.startswith("_") or key == "trainset")


def _unpack(value: Any, arrays: Any, objects: list[Any]) -> Any:
    match value:
        case {"array": name}:
            return arrays[name]
        case {"sparse": [*parts, shape]}:
            matrix = csr_array(tuple(_unpack(part, arrays, objects) for part in parts), tuple(shape))
            matrix.check_format()
            return matrix
        case {"dict": content}:
            return {key: _unpack(part, arrays, objects) for key, part in content.items()}
        case {"list": parts}:
            return [_unpack(part, arrays, objects) for part in parts]
        case {"tuple": parts}:
            return tuple(_unpack(part, arrays, objects) for part in parts)
        case {"object": number}:
            return objects[number]
    return value
