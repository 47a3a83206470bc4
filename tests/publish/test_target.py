"""What can be tested without OpenSearch. The rest is in `make test-opensearch`."""

import base64
import socket
from contextlib import closing

import pytest

from tests.sites import Reply
from webmine.errors import WebmineError
from webmine.publish.target import Target


def complaint(url):
    with pytest.raises(WebmineError) as caught, closing(Target(url)) as target:
        target.prepare(1)
    assert "s3cr" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    "url", ["127.0.0.1:9200", "ftp://127.0.0.1:1", "http://me:s3cr/et@127.0.0.1:1", "http://"]
)
def test_an_unreadable_address_is_refused(url):
    assert "cannot be read" in complaint(url)


def test_a_server_that_is_not_there_is_named():
    with socket.socket() as deaf:  # holds the port, so that no other test's server takes it
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"does not answer at http://{address}/docs" in complaint(f"http://me:s3cret@{address}/docs")


def test_the_password_is_sent_and_a_refusal_does_not_repeat_it(web):
    site = web.host({"*": Reply(status=401)})
    assert "refused the user" in complaint(site.url().replace("//", "//me:s3cr%2Fet@"))
    headers = {name.lower(): value for name, value in site.log[0].headers.items()}
    assert headers["authorization"] == f"Basic {base64.b64encode(b'me:s3cr/et').decode()}"


def test_a_server_that_is_not_opensearch_is_named(web):
    assert "Check that it is OpenSearch" in complaint(web.host({"*": "<p>Hello</p>"}).url())
