import gzip
import io
import zipfile

import polars as pl
import pytest

from recommender.api import InputError, ReadOptions, read_ratings

CLEAN = "user,item,rating\n007,1,4.5\n007,2,3\n7,1,2\n"
ROWS = [("007", "1", 4.5), ("007", "2", 3), ("7", "1", 2)]


def rows(path, **options):
    r = read_ratings(path, ReadOptions(**options)).ratings.rated
    return sorted(
        (r.user_ids[u], r.item_ids[i], v) for u, i, v in zip(r.users, r.items, r.values, strict=True)
    )


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("set/ratings.csv", CLEAN)
        archive.writestr("set/movies.csv", "item,title\n1,Up\n")
    return buffer.getvalue()


def parquet():
    pl.DataFrame(ROWS, ["user", "item", "rating"], orient="row").write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook():
    pl.DataFrame(ROWS, ["user", "item", "rating"], orient="row").write_excel(buffer := io.BytesIO())
    return buffer.getvalue()


FORMS = {
    "xlsx": workbook(),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zip": zipped(),
    "parquet": parquet(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": "Stars;Movie ID;User ID\r\n4,5;1;007\r\n3;2;007\r\n2;1;7\r\n",
    "title": "My ratings\n\n" + CLEAN + ",,\n",
    "no header": "007\t1\t4.5\t881250949\n007\t2\t3\t881250950\n7\t1\t2\t881250951\n",
    "colons": "007::1::4.5::881250949\n007::2::3::881250950\n7::1::2::881250951\n",
    "netflix": "1:\n007,4.5,2005-09-06\n7,2,2005-09-07\n2:\n007,3,2005-09-08\n",
    "amazon": "".join(f'{{"reviewerID":"{u}","asin":"{i}","overall":{v}}}\n' for u, i, v in ROWS),
    "matrix": "user,1,2\n007,4.5,3\n7,2,\n",
    "matrix of items": "Movie,007,7\n1,4.5,2\n2,3,\n",
    "matrix with averages": "user,1,2,Average\n007,4.5,3,3.75\n7,2,,2\nAverage,3.25,3,\n",
    "title beside its id": "user,title,show_id,rating\n007,1,a,4.5\n007,2,b,3\n7,1,a,2\n",
    "title beside its genre": "user,title,genre_id,rating,paid\n007,1,a,4.5,9\n007,2,a,3,9\n7,1,a,2,8\n",
    "orders": "order_id,customer_id,product_name,rating\n1,007,1,4.5\n1,007,2,3\n2,7,1,2\n",
    "likes beside stars": "user,item,stars,liked\n007,1,4.5,yes\n007,2,3,\n7,1,2,\n",
    "semicolons in cells": "user,item,rating,tags\n" + '007,1,4.5,"a;b"\n007,2,3,a;b\n7,1,2,c;d\n' * 40,
    "decoy": "user,item,average_rating,rating\n007,1,1,4.5\n007,2,1,3\n7,1,1,2\n",
    "repeat": "user,item,rating,date\n007,1,4.5,2 May 2021\n007,1,1,2020-01-01\n007,2,3,\n7,1,2,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_ratings(file, form):
    assert rows(file(FORMS[form])) == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"User-ID";"ISBN";"Book-Rating"\n"é";"03X";"0"\n"é";"04X";"8"\n'.encode("latin-1"), ("é", "04X", 8)),
        ("Const,Your Rating,Title,IMDb Rating\ntt01,9,Up,7.1\n", ("me", "tt01", 9)),
        ("Name,Year,Letterboxd URI,Rating\nUp,2009,x,4\nIt,2017,y,\n", ("me", "Up (2009)", 4)),
        ('Book Id,ISBN,My Rating,My Review\n5,="04",4,"so\ngood"\n6,="",0,\n', ("me", "5", 4)),
        ("1,99,0,99,99\n", ("1", "2", 0)),
    ],
    ids=["Book-Crossing", "IMDb", "Letterboxd", "Goodreads", "Jester"],
)
def test_known_exports_need_no_flags(file, content, expected):
    assert rows(file(content)) == [expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\n8,1,four\n", 'line 6: "four" in column "rating" is not a number'),
        (CLEAN + "8,1,4,5\n", "line 5: it has more cells"),
        (CLEAN + ",1,4\n", 'line 5: column "user" is empty'),
        ("user,item,note\na,b,4\nc,d,5\n", "--rating-column"),
        ("user,item,rating,date\na,b,4,01/02/2024\n", "--dates"),
        ("user,item,points\na,b,40\nc,d,95\n", "--rating-column"),
        ("user,item,enjoyed\na,b,True\nc,d,False\n", "--rating-column"),
        ("user,hotel_id,rating,title\na,1,5,Great\nb,1,2,Awful\nb,2,5,Great\n", '"title" or "hotel_id"'),
        ("user,album_id,artist_id,rating\na,1,9,5\na,2,9,2\nb,2,9,4\n", "--item-column"),
        ("user,item,rating\n" + "a,b,5\nc,d,3\n" * 30 + "e,f,7\n", 'line 62: "7" .* is far'),
        ("", "no rows"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged"),
    ],
)
def test_a_bad_or_ambiguous_file_gets_its_cause_named(file, content, message):
    with pytest.raises(InputError, match=message):
        rows(file(content))


def test_every_row_left_out_is_counted(file):
    reading = read_ratings(file(CLEAN + "7,1,5\n8,1,\n9,1,x\n"), ReadOptions(skip_bad_rows=True))
    assert reading.left_out == {"blank": 1, "repeated": 1, "skipped": 1, "title_rows": 0}


@pytest.mark.parametrize(
    ("cell", "item"), [(r'"print(""a\""b"")"', r'print("a\"b")'), (r'"the \"best\" one"', 'the "best" one')]
)
def test_a_backslash_is_an_escape_only_where_the_file_needs_it_to_be(tmp_path, cell, item):
    (tmp_path / "ratings.csv").write_text(f"user,item,rating\n1,{cell},4\n2,plain,3\n")
    assert rows(tmp_path / "ratings.csv") == [("1", item, 4), ("2", "plain", 3)]


def test_a_dislike_is_no_like_and_no_click_is_no_visit(file):
    liked = read_ratings(file("user,item,liked\na,x,True\na,y,false\n")).ratings
    assert (liked.implicit, liked.liked.tolist()) == (False, [True, False])
    clicks = read_ratings(file("user,item,clicks\na,x,3\na,y,0\n"))
    assert (clicks.ratings.item_ids, clicks.left_out["blank"]) == (["x"], 1)


def test_the_visits_of_a_sites_regulars_are_not_stars(file):
    lines = "".join(f"v{10**18 + n},/p{n % 7},{[1, 5, 5, 2, 5, 3][n % 6]}\n" for n in range(60))
    assert read_ratings(file("user,item,rating\n" + lines)).ratings.implicit


def test_a_remake_in_someone_s_list_is_no_repeat(file):
    listed = rows(file("Film,Year,Rating\nDune,1984,2\nDune,2021,5\nUp,2009,4\nUs,2019,3\n"))
    assert listed[:2] == [("me", "Dune (1984)", 2), ("me", "Dune (2021)", 5)]


def test_yes_and_no_neither_displace_plays_nor_make_a_matrix(file):
    assert rows(file("user,song,plays,liked\na,x,9,yes\na,y,2,\n")) == [("a", "x", 9), ("a", "y", 2)]
    with pytest.raises(InputError, match='"watched" may or may not be the rating'):
        rows(file("title,watched,owned\nUp,yes,no\nUs,no,no\n"))
