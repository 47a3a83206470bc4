"""The command as a process. It signals itself at a chosen point, so nothing depends on timing."""

import signal
import subprocess
import sys

import pytest

from recommender.api import load
from tests.recommender.conftest import DEMO

INTERRUPTED = """
import runpy, signal, sys

signal.signal(signal.SIGINT, signal.default_int_handler)  # a test runner may have been told to ignore it
module, event, subject = sys.argv[1:4]
del sys.argv[1:4]

def interrupt(name, arguments):
    if name == event and subject in str(arguments[0]):
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
runpy.run_module(module, run_name="__main__")
"""


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def train_until(event, subject, out, module="recommender"):
    command = ["train"] if module == "recommender" else []
    arguments = *command, DEMO / "ratings.csv", "--model", "baseline", "--out", out
    return python("-c", INTERRUPTED, module, event, subject, *arguments)


@pytest.mark.parametrize(
    ("module", "event", "subject"),
    [
        ("recommender", "import", "typer"),
        ("recommender", "open", "ratings.csv"),
        ("recommender.train", "import", "numpy"),
    ],
)
def test_ctrl_c_ends_training_in_silence_and_keeps_the_old_model(model, file, module, event, subject):
    out = file(model.read_bytes(), "old.model")
    ended = train_until(event, subject, out, module)
    assert (ended.returncode, ended.stderr) == (-signal.SIGINT, "")
    assert out.read_bytes() == model.read_bytes()


def test_ctrl_c_during_a_save_lets_it_finish(tmp_path):
    ended = train_until("os.rename", "new.model", tmp_path / "new.model")
    assert ended.returncode == -signal.SIGINT
    assert [path.name for path in tmp_path.iterdir()] == ["new.model"]
    assert load(tmp_path / "new.model").recommend("1").items


def test_a_mistyped_flag_gets_one_line():
    ended = python("-m", "recommender", "recommend", "films.model", "--usr", 1)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 2
    assert "--user" in line
    assert "recommender recommend --help" in line


def test_one_user_s_list_does_not_wait_for_numba(model):
    ended = python("-X", "importtime", "-m", "recommender", "recommend", model, "--user", 1)
    assert "because you rated" in ended.stdout
    assert "numba" not in ended.stderr
