import json
import math
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tests.search.sites import html
from webmine.cli import app
from webmine.errors import WebmineError
from webmine.search.query_files import read_judgments


@pytest.fixture
def run(site):
    site.put(
        {"/a": html("grey heron \x1b[31m", "Heron \x1b]0;x\x07"), "/b": "a heron and more", "/c": "marsh"}
    )

    def run(*arguments):
        return CliRunner().invoke(
            app, [*map(str, arguments), "--dir", str(site.folder.path)], catch_exceptions=False
        )

    return run


def test_search_prints_the_documented_object(run):
    answer = json.loads(run("search", "heron", "--limit", 1, "--json").stdout)
    assert (answer["query"], answer["total"], answer["did_you_mean"]) == ("heron", 2, None)
    (hit,) = answer["hits"]
    assert hit["url"] == "http://a.test/a" and {"title", "snippet", "score"} <= hit.keys()


def test_search_tells_people_of_partial_matches_and_spelling_in_plain_text(run):
    output = run("search", "heron", "marsch", "--explain").stdout
    assert "No page has all the words" in output and "Did you mean: heron marsh" in output
    assert "heron in title ×1" in output
    assert "\x1b" not in output and "\x07" not in output


def test_a_word_may_be_left_out_without_quoting_the_query(run):
    assert json.loads(run("search", "heron", "-grey", "--json").stdout)["total"] == 1


@pytest.mark.parametrize("flags", [[], ["--no-fold", "--facets", "--explain", "--json"]])
def test_a_search_is_the_same_whether_or_not_an_option_needs_checking(run, flags):
    assert run("search", "heron", *flags).stdout == run("search", "heron", *flags, "--limit", 10).stdout != ""
    assert run("search", "heron", "--limit", -1).exit_code == 2


def test_a_file_of_queries_gives_one_answer_a_line(run, tmp_path):
    (tmp_path / "queries").write_bytes("\ufeffheron\r\n\r\nmarsh\r\n".encode())
    answers = map(json.loads, run("search", "--queries", tmp_path / "queries", "--json").stdout.splitlines())
    assert [(answer["query"], answer["total"]) for answer in answers] == [("heron", 2), ("", 0), ("marsh", 1)]


def test_evaluate_gives_the_four_measures(run, tmp_path):
    (tmp_path / "judged.csv").write_text(
        "query,url,grade\nheron,a.test/b,2\nheron,a.test/lost,1\nheron,a.test/a,0\n"
    )
    result = run("evaluate", tmp_path / "judged.csv", "--json")
    figures = json.loads(result.stdout)
    assert (figures["precision"], figures["recall"], figures["mrr"]) == (0.1, 0.5, 0.5)
    assert figures["ndcg"] == pytest.approx(2 / math.log2(3) / (2 + 1 / math.log2(3)))
    assert "a.test/lost" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "grey heron\thttp://a.test/a\t1.5\n",
        "My judgments\n\nGrade;URL;Query\r\n1,5;http://a.test/a;grey heron\r\n;;\r\n",
        "query,url,grade\ngrey heron,http://a.test/a,1\nGrey Heron.,http://a.test/a,1.5",
        '"query","url","relevance"\n"grey heron","http://a.test/a","1.5"\n',
    ],
)
def test_judgments_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "judged").write_text(text)
    assert read_judgments(tmp_path / "judged") == {"grey heron": {"http://a.test/a": 1.5}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no judgments"),
        ("query,url,grade\na,b/c,high\n", 'row 2: the grade "high"'),
        ("query,url\na\n", "row 2"),
    ],
)
def test_bad_judgments_are_named(tmp_path, text, message):
    (tmp_path / "judged").write_text(text)
    with pytest.raises(WebmineError, match=message):
        read_judgments(tmp_path / "judged")


def test_a_search_warns_of_nothing_and_imports_nothing_heavy(site):
    site.put({"/a": "heron"})
    command = [
        sys.executable,
        "-Werror",
        "-Ximporttime",
        "-m",
        "webmine",
        "search",
        "heron",
        "--dir",
        site.folder.path,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "http://a.test/a" in done.stdout
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not {"scipy", "scrapy", "numba", "pydantic"} & imported
