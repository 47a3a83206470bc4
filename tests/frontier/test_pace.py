from datetime import UTC, datetime
from email.utils import formatdate

import pytest

from webmine.errors import WebmineError
from webmine.frontier.entries import HostRecord
from webmine.frontier.pace import LONGEST_REST, PACES, Contact, Hours, record_contact, retry_after


@pytest.mark.parametrize(
    ("pace", "fetch_seconds", "crawl_delay", "gap"),
    [
        ("polite", 0.01, 0, 1),
        ("polite", 2, 0, 10),
        ("polite", 20, 0, 30),
        ("polite", 20, 45, 45),
        ("gentle", 0.1, 0, 15),
        ("gentle", 2, 0, 20),
        ("owner", 5, 0, 0),
        ("owner", 5, 2, 2),
    ],
)
def test_the_gap_follows_the_fetch_time_and_the_sites_own_request(pace, fetch_seconds, crawl_delay, gap):
    assert PACES[pace].gap(fetch_seconds, crawl_delay) == gap


def answer(record, trouble="", seconds=0.0, pace="polite"):
    """Contact the host as soon as allowed, and give the wait that follows."""
    started = record.wakes_at
    record_contact(record, Contact(started, started + seconds, trouble), PACES[pace], 0)
    return record.wakes_at - started - seconds


def test_a_struggling_hosts_rest_grows_to_a_cap_and_resets_after_a_calm_spell():
    record = HostRecord("a:80")
    rests = [answer(record, "503") for _ in range(13)]
    assert rests[:4] == [1, 2, 4, 8]
    assert rests[-2:] == [LONGEST_REST, LONGEST_REST]
    assert {answer(record) for _ in range(10)} == {1}
    assert answer(record, "503") == 1


def test_requests_that_fail_together_count_once():
    record = HostRecord("a:80")
    for _ in range(8):
        record_contact(record, Contact(100, 100.5, "503"), PACES["owner"], 0)
    assert record.wakes_at == 101.5


def test_a_host_that_slows_down_gets_a_rest_even_from_its_owner():
    record = HostRecord("a:80")
    assert [answer(record, seconds=0.25, pace="owner") for _ in range(5)] == [0] * 5
    assert [answer(record, seconds=seconds, pace="owner") for seconds in (4, 16)] == [1, 2]


def test_a_later_answer_does_not_shorten_retry_after():
    record = HostRecord("a:80")
    record_contact(record, Contact(0, 1, "429", retry_after=50), PACES["owner"], 0)
    record_contact(record, Contact(0, 2), PACES["owner"], 0)
    assert record.wakes_at == 51
    assert "Retry-After" in record.rest_reason


def test_retry_after_is_seconds_or_a_date_on_the_servers_clock():
    assert retry_after("3", "", 1000) == 3
    assert retry_after(formatdate(1003, usegmt=True), "", 1000) == 3
    assert retry_after(formatdate(5003, usegmt=True), formatdate(5000, usegmt=True), 1000) == 3
    assert retry_after("9" * 400, "", 1000) == 7 * 86400
    assert [retry_after(text, "", 1000) for text in ("", "soon", "-5", "nan", formatdate(900))] == [0] * 5


@pytest.mark.parametrize(
    ("hours", "now", "opens"),
    [
        ("22:00-06:00 UTC", (1, 23), (1, 23)),
        ("22:00-06:00 UTC", (1, 5), (1, 5)),
        ("22:00-06:00 UTC", (1, 6), (1, 22)),
        ("9-17 utc", (1, 8), (1, 9)),
        ("0900-1700 UTC", (1, 18), (2, 9)),
        ("0-24 UTC", (1, 18), (1, 18)),
    ],
)
def test_hours_open_at_the_next_window(hours, now, opens):
    def moment(day, hour):
        return datetime(2026, 1, day, hour, tzinfo=UTC).timestamp()

    assert Hours.parse(hours).opens_at(moment(*now)) == moment(*opens)


def test_hours_that_make_no_sense_are_refused_with_an_example():
    with pytest.raises(WebmineError, match="22:00-06:00"):
        Hours.parse("at night")
