"""Item files, updates, and matching someone else's names for the items."""

import pytest

from recommender.api import InputError, load, read_ratings, train, update
from recommender.items.read import read_items
from tests.recommender.conftest import DEMO

BOOKS = "user,item,rating\na,1,10\na,2,2\nb,1,9\nb,3,7\nc,2,1\nc,3,8\n"
TITLES = "item,title\n1,Dracula (Penguin Classics)\n2,Seven (a.k.a. Se7en)\n3,Heat\n"


@pytest.fixture
def books(file):
    return train(file(BOOKS), "baseline", items=file(TITLES, "titles.csv"))


def test_an_update_with_other_columns_keeps_what_was_known_of_the_items(films, file):
    trained = train(films, "content", DEMO / "films.csv")
    update(trained, items=file("movieId,imdbId\n" + "".join(f"{n},{n}\n" for n in range(1, 52))))
    assert [pick.item for pick in trained.recommend("1", 1, ["year>=2025"]).items] == ["51"]
    assert {int(pick.item) for pick in trained.similar("51", 3)[1]} <= set(range(1, 11))


def test_an_update_keeps_the_words_of_a_long_text_which_where_cannot_search(file):
    texts = "".join(f"{n},{'. ' * 200}{word}\n" for n, word in enumerate(["bats", "rain", "bats"], 1))
    trained = train(file(BOOKS), "content", items=file("item,text\n" + texts, "texts.csv"))
    update(trained, items=file("item,price\n1,5\n2,5\n3,70\n", "prices.csv"))
    assert [pick.item for pick in trained.similar("1")[1]] == ["3"]
    with pytest.raises(InputError, match="only the start"):
        trained.recommend("a", where=["text!~bats"])


def test_a_ratings_file_given_as_items_says_nothing_of_who_rated_what(file):
    flat = file("customer_id,product_id,stars,category\na,1,5,tea\nb,1,2,tea\nb,2,4,pots\n")
    assert read_items(flat).columns == {"category": ["tea", "pots"]}


def test_a_plain_id_outranks_the_artist(file):
    assert read_items(file("id,title,artist_id\n1,Help,2\n2,Rain,2\n")).ids == ["1", "2"]


def test_items_that_are_named_by_title_and_year_are_described(file):
    ratings = file("user,title,year,rating\na,Up,2009,5\nb,Up,2009,4\nb,Heat,1995,2\n")
    trained = train(
        ratings, "baseline", items=file("title,year,genres\nUp,2009,Fun\nHeat,1995,Crime\n", "i.csv")
    )
    assert [pick.item for pick in trained.recommend("a", where=["genres=crime"]).items] == ["Heat (1995)"]


def test_a_series_in_brackets_matches_nothing_but_another_title_does(books, file):
    with pytest.raises(InputError, match="None of the 1"):
        books.recommend_for(read_ratings(file("title,rating\nEmma (Penguin Classics),9\n")))
    assert [books.similar(name)[0] for name in ("Se7en", "Dracula (Vintage)")] == ["2", "1"]


def test_five_stars_are_the_top_of_a_model_s_ten(books, file, caplog):
    caplog.set_level("INFO", "recommender")
    books.recommend_for(read_ratings(file("title,stars\nHeat,5\nSeven,2\n")))
    assert "Mapped the scale 1 to 5 onto the model's 1 to 10" in caplog.text


def test_an_update_from_someone_s_export_rates_the_model_s_own_items(model, file):
    films = load(model)
    update(films, file("Name,Year,Letterboxd URI,Rating\nRed Orbit,2013,x,5\nUnheard Of,1999,y,3\n"))
    ratings = films.model.ratings
    rated = ratings.by_item(ratings.find_users(["me"])[0])
    assert {ratings.item_ids[item]: value for item, value in rated.items()} == {
        "1": 5,
        "Unheard Of (1999)": 3,
    }


def test_one_slip_does_not_stretch_a_model_s_scale(model, file):
    with pytest.raises(InputError, match="scale is 1 to 5"):
        update(load(model), file("user,item,rating\n1,4,7\n"))


def test_a_new_work_under_a_known_title_is_new_where_the_ids_are_the_model_s_own(file):
    export = "Const,Your Rating,Title,Year\ntt1,9,Crash,2004\ntt2,5,Up,2009\n"
    trained = train(file(export), "baseline")
    update(trained, file(export + "tt3,2,Crash,2005\n"))
    assert trained.model.ratings.by_item(0) == {0: 9, 1: 5, 2: 2}


@pytest.mark.parametrize("column", ["title", "artist"])
def test_items_that_the_ratings_name_in_words_are_not_doubled_by_an_update(file, column):
    items = file(f"id,{column},genres\n1,Blur,Pop\n2,Pulp,Pop\n", "items.csv")
    trained = train(file(f"user,{column},rating\na,Blur,5\nb,Pulp,3\n"), "baseline", items=items)
    update(trained, items=items)
    assert trained.model.ratings.item_ids == ["Blur", "Pulp"]
