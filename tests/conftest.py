import pytest

from tests.crawls import Crawl
from tests.sites import Web


@pytest.fixture
def web():
    sites = Web()
    yield sites
    sites.close()


@pytest.fixture
def crawl(tmp_path):
    folder = Crawl(tmp_path / "crawl")
    yield folder
    folder.close()
