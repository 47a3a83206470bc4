import json
import zipfile

import pytest
from typer.testing import CliRunner

from recommender.cli.commands import app
from recommender.errors import InputError
from tests.recommender.conftest import DEMO


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout.splitlines()


def test_predict_answers_every_row_in_order_and_keeps_formulas_as_text(model, file):
    lines = run("predict", model, file("user,item\n2,1\n=cmd(),1\n2,1\n"))
    assert [line.rsplit(",", 1)[0] for line in lines] == ["user,item", "2,1", "'=cmd(),1", "2,1"]


def test_recommend_all_prints_a_line_for_each_user(model):
    lists = [json.loads(line) for line in run("recommend", model, "--all", "--json")]
    assert len(lists) == 100
    assert lists[0]["items"][0].keys() >= {"item", "score", "because"}


def test_evaluate_stands_beside_the_references_and_writes_a_report(tmp_path):
    report = tmp_path / "report.html"
    lines = run("evaluate", DEMO / "ratings.csv", "--model", "NMF", "--json", "--report", report)
    assert [json.loads(line)["model"] for line in lines] == ["NMF", "baseline", "popularity"]
    assert "<polyline" in report.read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "hybird"], 'Did you mean "hybrid"'),
        (["-p", "k=x"], "whole"),
        (["--model", "content"], "--items"),
    ],
)
def test_a_mistake_names_the_way_out(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        run("train", DEMO / "ratings.csv", "--out", tmp_path / "model", *flags)


def test_a_data_set_s_zip_serves_as_its_own_items_and_train_says_so(tmp_path, file, caplog):
    with zipfile.ZipFile(data_set := tmp_path / "set.zip", "w") as archive:
        archive.write(DEMO / "ratings.csv", "set/ratings.csv")
        archive.write(DEMO / "films.csv", "set/movies.csv")
        archive.writestr("set/links.csv", "movieId,imdbId\n1,0000077\n")
    with caplog.at_level("INFO"):
        run("train", data_set, "--model", "svd", "--out", tmp_path / "model")
    assert f"add: --items {data_set}" in caplog.text
    run("train", data_set, "--items", data_set, "--model", "item-knn", "--out", tmp_path / "model")
    export = file("Const,Your Rating,Title\ntt0000077,10,Rote Umlaufbahn\n")
    assert "because you rated Red Orbit" in run("recommend", tmp_path / "model", "--ratings", export)[1]


def test_a_mistyped_title_value_or_path_gets_the_right_one_suggested(model, caplog):
    with pytest.raises(InputError, match="Did you mean 1 for Red Orbit"):
        run("similar", model, "red orbti")
    with pytest.raises(InputError, match=r"is a folder.*ratings\.csv"):
        run("inspect", DEMO)
    assert run("recommend", model, "--user", 1, "--where", "genre=sci-fy") == []
    assert 'Did you mean "sci-fi"?' in caplog.text
