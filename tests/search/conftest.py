import pytest

from tests.search.sites import Site


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "crawl") as made:
        yield made
