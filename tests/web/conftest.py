import pytest

from tests.crawls import Crawl
from tests.sites import Web
from tests.web.garden import grow
from tests.web.visitors import serving


@pytest.fixture(scope="session")
def garden(tmp_path_factory):
    web = Web()
    try:
        yield grow(web, Crawl(tmp_path_factory.mktemp("garden") / "crawl"))
    finally:
        web.close()


@pytest.fixture(scope="module")
def visitor(garden):
    with serving(garden.crawl.folder) as served:
        yield served
