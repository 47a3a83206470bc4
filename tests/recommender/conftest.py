from pathlib import Path

import pytest

from recommender.api import read_ratings, train

DEMO = Path(__file__).resolve().parents[2] / "demo"


@pytest.fixture
def file(tmp_path):
    def write(content, name="ratings.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def films():
    """Users 1, 6, 11... love science fiction, which is items 1 to 10 and the unrated 51."""
    return read_ratings(DEMO / "ratings.csv")


@pytest.fixture(scope="session")
def model(films, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "films.model"
    train(films, items=DEMO / "films.csv").save(path)
    return path
