import time

import pytest

from webmine.errors import WebmineError


def test_a_second_crawl_in_the_same_folder_is_refused(opener):
    opener().lease()
    with pytest.raises(WebmineError, match="Another crawl is using"):
        opener().lease()


def test_a_crawl_that_died_is_taken_over_at_once_as_an_inheritance(opener):
    dead = opener()
    dead.lease()
    dead.close()
    heir, began = opener(), time.time()
    assert heir.workers() == []
    assert min(heir.lease().inherited_at.values()) >= began
