import csv
import io

import pytest

from tests.mining.commands import SITE
from tests.mining.logs import written
from tests.mining.subjects import planted

TRUTH, OUTCOMES = planted()
GIVEN = [(SITE + path, subject) for path, subject in list(TRUTH.items())[:9]]
CLEAN = [f"{url},{label}" for url, label in GIVEN]


@pytest.fixture
def labels(webmine, tmp_path):
    webmine.take(*OUTCOMES)
    return lambda lines: written(tmp_path / "labels.csv", lines)


@pytest.mark.parametrize("model", ["svm", "naive-bayes", "knn"])
def test_three_examples_of_each_subject_label_the_rest(webmine, labels, model):
    found = webmine.json("classify", labels(CLEAN), "--model", model)
    assert (found["accuracy"], found["majority"]) == (1, pytest.approx(1 / 3))
    assert {it["url"].removeprefix(SITE): it["label"] for it in found["pages"]} == dict(
        list(TRUTH.items())[9:]
    )


def test_accuracy_is_measured_on_pages_that_were_held_out(webmine, labels):
    meaningless = [f"{SITE}{path},{number // 3 % 2}" for number, path in enumerate(TRUTH)]
    assert webmine.json("classify", labels(meaningless))["accuracy"] < 0.75


def test_two_labels_work_and_the_table_goes_to_standard_output(webmine, labels):
    rows = csv.DictReader(io.StringIO(webmine("classify", labels(it for it in CLEAN if "physics" not in it))))
    found = [(row["label"], TRUTH[row["url"].removeprefix(SITE)]) for row in rows]
    assert len(found) == 30 and all(label == truth for label, truth in found if truth != "physics")
    assert "100.0% right" in webmine.messages


@pytest.mark.parametrize(
    "lines",
    [
        ["\ufeffURL;Label\r", *(f"{url};{label}\r" for url, label in GIVEN), ";"],
        ["My labels, May", "", "topic\tpage", *(f"{label}\t{url}" for url, label in GIVEN)],
        ["# by path", *(f"{url.removeprefix(SITE)}   {label}" for url, label in GIVEN)],
        ["n,url,note,category", *(f'1, "{url}#top","a, b", {label} ' for url, label in GIVEN)],
        [*(line.removeprefix("https://") for line in CLEAN), CLEAN[0].upper().replace("/0", "/0?utm_id=1")],
        [*CLEAN[:-1], f"{GIVEN[-1][0]},ＰHYSICS.", f"{SITE}/20,", f"{SITE}/never,physics"],
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_result(webmine, labels, lines):
    assert webmine.json("classify", labels(lines)) == webmine.json("classify", labels(CLEAN))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([*CLEAN, f"{SITE}/0,sailing"], "lines 1 and 10"),
        ([f"{line},{len(line)}" for line in CLEAN], '"label"'),
        (CLEAN[::3], "too little"),
        (["https://example.org/0,cooking"], "no line with a crawled page"),
        ([], "no line"),
    ],
)
def test_labels_that_cannot_be_used_are_refused_with_the_cause(webmine, labels, lines, cause):
    assert cause in webmine.refusal("classify", labels(lines))
