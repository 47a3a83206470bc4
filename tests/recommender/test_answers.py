import pytest

from recommender.api import InputError, Plan, evaluate, load, read_ratings, train, tune, update
from recommender.models import MODELS
from tests.needs import shared
from tests.recommender.conftest import DEMO

SCI_FI = {str(item) for item in [*range(1, 11), 51]}


def ids(picks):
    return [pick.item for pick in picks.items]


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_answers_alike_never_repeats_and_takes_updates(films, name, tmp_path, file):
    trained = train(films, name, DEMO / "films.csv")
    trained.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.recommend("1") == trained.recommend("1")
    first = ids(loaded.recommend("1"))[0]
    assert update(loaded, file(f"user,item,rating\n1,{first},5\nnew,1,5\nnew,99,4\n")) == 3
    assert first not in ids(loaded.recommend("1", 100))
    assert not {"1", "99"} & set(ids(loaded.recommend("new", 100)))


def test_the_planted_taste_is_found_even_in_an_unrated_film(model):
    picks = load(model).recommend("1", 3)
    assert "51" in ids(picks)
    assert set(ids(picks)) <= SCI_FI
    assert all(pick.because.startswith("because you rated") for pick in picks.items)


def test_someone_s_imdb_export_is_matched_by_title_and_explained_on_their_scale(model, file):
    export = file("Const,Your Rating,Title\ntt1,10,Red Orbit\ntt2,10,Last Starship\ntt3,9,Unheard Of\n")
    [picks] = load(model).recommend_for(read_ratings(export), 3)
    assert set(ids(picks)) <= SCI_FI - {"1", "2"}
    assert " 10" in picks.items[0].because


def test_an_unknown_user_is_told_so_and_gets_their_profile_s_favourites(films, file):
    people = "user,club\n" + "".join(f"{u},club{u % 5}\n" for u in range(1, 102))
    picks = train(films, "baseline", users=file(people)).recommend("101", 3)
    assert "unknown" in picks.note
    assert set(ids(picks)) <= SCI_FI


def test_constraints_and_similar_items(model):
    recommender = load(model)
    assert ids(recommender.recommend("2", where=["genres=sci-fi", "year>=2025"])) == ["51"]
    # Third place is nearly a tie, which another processor's rounding could turn.
    assert {pick.item for pick in recommender.similar("red orbit", 2)[1]} == {"6", "9"} < SCI_FI


def test_a_page_added_today_is_recommended_from_a_handful_of_visits(file):
    visits = file("user,item,rating\na,/k1,1\nb,/k1,1\nb,/k2,1\nc,/p1,1\nc,/p2,2\n")
    pages = "item,title\n/k1,Kettle care\n/k2,Kettle tea\n/p1,Python lists\n/p2,Python sets\n"
    trained = train(visits, items=file(pages, "pages.csv"))
    update(trained, items=file("item,title\n/p3,Python tuples\n", "new.csv"))
    assert ids(trained.recommend("c"))[0] == "/p3"
    assert ids(trained.recommend("a"))[0] == "/k2"


@pytest.mark.parametrize("rows", ["a,x,5\nb,y,3\n", "a,x,1\nb,x,1\nb,y,1\n", "a,x,4\nb,x,4\nb,y,2\n"])
def test_tiny_files_train(file, rows):
    assert ids(train(file("user,item,rating\n" + rows)).recommend("a")) == ["y"]


def test_one_seed_gives_one_file(films, model, tmp_path):
    train(films, items=DEMO / "films.csv").save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_a_damaged_model_is_refused_and_other_files_are_not_overwritten(model, file):
    data = model.read_bytes()
    for damaged in (data[:-100], data[:20_000] + b"\x7f" * 300 + data[20_300:]):
        with pytest.raises(InputError, match="damaged"):
            load(file(damaged))
    with pytest.raises(InputError, match="left alone"):
        load(model).save(file("user,item\n"))


def test_splits_never_leak(file):
    path = file("user,item,rating,time\n" + "".join(f"u{n % 7},i{n},{n % 5},{n // 3}\n" for n in range(60)))
    [(past, future)] = Plan("time").splits(path)
    assert past.times.max() < future.times.min()
    folds = Plan(folds=3).splits(path)
    assert sum(len(test) for _, test in folds) == 60
    assert not any(set(known.pairs()) & set(test.pairs()) for known, test in folds)


def test_a_test_file_without_ratings_is_refused(films, file):
    with pytest.raises(InputError, match="no ratings"):
        evaluate(films, test=file("user,item\n1,2\n3,4\n"))


def test_tuning_puts_the_best_first(films):
    assert tune(films, "svd", {"n_epochs": [1, 50]})[0].params == {"n_epochs": 50}


def test_the_default_meets_its_targets_on_movielens():
    hybrid, _, popularity = evaluate(shared("data/ml-latest-small/ratings.csv"))
    assert hybrid.rmse <= 0.807
    assert hybrid.ndcg >= 0.315
    assert popularity.ndcg == pytest.approx(0.158, abs=0.002)


def test_the_taste_is_still_found_past_every_cap_on_size(films, monkeypatch):
    for name, cap in {
        "ease.MOST_SIDE": 25,
        "ease.LEAST_SIDE": 25,
        "similarity.FREE_COMPARISONS": 0,
        "similarity.COMPARISONS_PER_RATING": 10,
        "signals.TABLE_ENTRIES": 100,
        "hybrid.MOST_REHEARSED": 600,
        "hybrid.MOST_FOR_NEIGHBOURS": 600,
    }.items():
        monkeypatch.setattr(f"recommender.models.{name}", cap)
    trained = train(films)
    assert trained.model.signals.seen.weights.shape == (25, 25)
    firsts = {int(picks.user): int(ids(picks)[0]) for picks in trained.recommend_many(n=1)}
    assert sum((item - 1) // 10 == (user - 1) % 5 for user, item in firsts.items()) >= 80  # chance gives 20


def test_a_title_that_an_update_brought_is_found(model, file):
    films = load(model)
    films.similar("red orbit")
    update(films, items=file("item,title,genres\n77,Blue Comet,Sci-Fi\n"))
    assert films.similar("blue comet")[0] == "77"
