"""What a test needs from outside the repository. A missing one skips the test, and under CI fails it."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    """Public test data, which is kept beside the repository and not in it."""
    if not (SHARED / path).exists():
        # A plain clone has no such folder, so this skips even under CI unless the folder is there.
        _missing(f"needs ../shared/{path}", required=SHARED.exists())
    return SHARED / path


def program(name):
    return shutil.which(name) or _missing(f"needs {name}: apt-get install {name}")


def _missing(reason, required=True):
    if required and os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)
