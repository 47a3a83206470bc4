import numpy as np
import pytest
import surprise
from scipy.sparse import csr_array, random_array
from surprise.model_selection import GridSearchCV, KFold, cross_validate

from recommender import models
from recommender.api import read_ratings
from recommender.models import side_features
from recommender.models.ease import RIDGE, Ease
from recommender.models.signals import Signals
from recommender.models.similarity import Similarity
from tests.recommender.conftest import DEMO

DATA = surprise.Dataset.load_from_file(DEMO / "ratings.csv", surprise.Reader(sep=",", skip_lines=1))


def neighbours(stock, ours, name, user_based):
    options = {"name": name, "user_based": user_based, "min_support": 2}
    return stock(k=100, sim_options=options, verbose=False), ours(k=100, sim_options=options)


@pytest.mark.parametrize(
    ("stock", "ours"),
    [
        (surprise.BaselineOnly(verbose=False), models.Baseline()),
        (surprise.SVD(random_state=0), models.SVD()),
        (surprise.SVDpp(random_state=0), models.SVDpp()),
        neighbours(surprise.KNNBasic, models.UserKNN, "cosine", True),
        neighbours(surprise.KNNBasic, models.ItemKNN, "pearson", False),
        neighbours(surprise.KNNBasic, models.ItemKNN, "msd", False),
        neighbours(surprise.KNNBaseline, models.KNNBaseline, "pearson_baseline", False),
    ],
)
def test_predictions_match_stock_surprise(stock, ours):
    trainset, testset = surprise.model_selection.train_test_split(DATA, random_state=0)
    pairs = zip(stock.fit(trainset).test(testset), ours.fit(trainset).test(testset), strict=True)
    gaps = [abs(theirs.est - mine.est) for theirs, mine in pairs if not theirs.details["was_impossible"]]
    assert len(gaps) > 200
    assert max(gaps) < 1e-3


def test_models_work_in_surprise_s_own_tools():
    search = GridSearchCV(models.SVDpp, {"n_epochs": [1, 100]}, cv=KFold(5, random_state=0))
    search.fit(DATA)
    assert search.best_params["rmse"] == {"n_epochs": 100}
    assert (
        cross_validate(models.Hybrid(n_epochs=20), DATA, cv=KFold(3, random_state=0))["test_rmse"].max()
        < 1.05
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [("jaccard", 2 / 4), ("manhattan", 1 - 1 / 4), ("cosine", 33 / (41 * 29) ** 0.5)],
)
def test_similarities_use_co_rated_entries_only(name, expected):
    matrix = csr_array(np.array([[4, 5, 1, 0], [2, 5, 0, 3]], np.float32))
    assert Similarity(name, width=4).nearest(matrix, 5)[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(20, 40), (40, 20)])
def test_ease_matches_its_formula_on_either_side(shape):
    x = (np.random.default_rng(0).random(shape) < 0.4).astype(np.float32)
    inverse = np.linalg.inv(x.T @ x + RIDGE * x.sum() / min(shape) * np.eye(shape[1]))
    expected = x @ (-inverse / inverse.diagonal())
    assert Ease(csr_array(x)).scores(csr_array(x))[x == 0] == pytest.approx(expected[x == 0], abs=2e-3)


def test_neighbours_are_those_of_stock_surprise():
    stock, ours = neighbours(surprise.KNNBaseline, models.KNNBaseline, "pearson_baseline", False)
    trainset = DATA.build_full_trainset()
    assert ours.fit(trainset).get_neighbors(0, 5) == stock.fit(trainset).get_neighbors(0, 5)


def test_a_kernel_answers_alike_as_python_and_compiled(films, monkeypatch):
    trained, answers = models.KNNBaseline().learn(films.ratings), []
    for most in (np.inf, 0):
        monkeypatch.setattr("recommender.models.kernel.MOST_INTERPRETED_STEPS", most)
        answers.append(trained.rate(films.ratings.users, films.ratings.items).tolist())
    assert answers[0] == answers[1]


def test_side_features_are_the_same_as_a_sparse_product_or_dense(monkeypatch):
    matrix = random_array((400, 50), density=0.05, format="csr", dtype=np.float32, rng=0)
    product = side_features.basis(matrix, 40, np.random.default_rng(0))
    monkeypatch.setattr(side_features, "SPARSE_COST", np.inf)
    dense = side_features.basis(matrix, 40, np.random.default_rng(0))
    assert not isinstance(product, np.ndarray)
    assert product @ np.eye(40) == pytest.approx(dense, abs=1e-5)


def test_items_rated_close_in_time_are_linked_within_one_history(file):
    rows = "user,item,rating,time\na,x,5,1\na,y,4,2\na,z,3,3\nb,w,2,4\n"
    near, far = 1 / 6, 0.5**0.5 / 6  # each item has one rating, and is damped by √(1 + 5)
    expected = [[0, near, far, 0], [near, 0, near, 0], [far, near, 0, 0], [0, 0, 0, 0]]
    assert Signals(read_ratings(file(rows)).ratings).sequence.toarray() == pytest.approx(np.array(expected))
