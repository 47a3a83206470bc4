import pytest

from webmine.content.optouts import TdmRep, signals_in_robots

ROBOTS = """User-agent: *
Content-Signal: search=yes, ai-train=no
User-agent: other
User-agent: WebMine
Content-Signal: ai-input=no # ai-train=no
"""


def test_only_the_group_that_applies_gives_signals():
    assert signals_in_robots(ROBOTS, "webmine") == ["ai-input=no"]
    assert signals_in_robots(ROBOTS, "web") == ["ai-train=no"]


def test_the_first_matching_tdm_rule_decides():
    rules = TdmRep(
        b'[{"location": "/*.txt$", "tdm-reservation": 0}, {"location": "/a", "tdm-reservation": 1}]'
    )
    assert [rules.reserves(path) for path in ("/a/b", "/a.txt", "/a.txt2", "/b/a")] == [
        True,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("body", [b"", b"<html>", b"7", b'[1, {"location": 2}]', b"[" * 9999, b'["\xff"]'])
def test_a_bad_tdm_file_reserves_nothing(body):
    assert not TdmRep(body).reserves("/")
