import pytest

from tests.sites import tree


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"WEBMINE_PAEC": "gentle"}, "Did you mean WEBMINE_PACE?"),
        ({"dept": 0}, "Did you mean depth?"),
    ],
)
def test_a_mistyped_name_stops_the_crawl_before_any_request(web, crawl, options, advice):
    site = web.host(tree(2))
    assert advice in crawl(site, code=1, **options).log
    assert site.log == []


def test_the_commands_refuse_one_too(crawl):
    assert "Did you mean WEBMINE_DIR?" in crawl.webmine("status", "-s", "webmine_dir=x", code=1).stderr


def test_an_argument_for_someone_else_passes(web, crawl):
    assert crawl(web.host(tree(2)), _job="a", customer="b").states == {"indexed": 2}


def test_a_report_is_not_written_under_a_tables_name_and_an_empty_index_says_so(web, crawl):
    crawl(web.host({"/": "<meta name=robots content=noindex>"}))
    assert "is HTML" in crawl.webmine("report", "--out", "broken.csv", code=1).stderr
    assert "holds no pages" in crawl.webmine("search", "anything").stderr
