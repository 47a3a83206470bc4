import pytest
from opensearchpy import OpenSearch

from tests.conftest import crawl, web  # noqa: F401
from tests_opensearch.server import opensearch


@pytest.fixture(scope="session")
def server():
    with opensearch() as url:
        yield url


@pytest.fixture
def client(server):
    with OpenSearch(server, timeout=120) as connected:
        yield connected
        connected.indices.delete(index="webmine,other", ignore_unavailable=True)
