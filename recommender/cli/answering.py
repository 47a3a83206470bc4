"""predict, recommend and similar."""

import csv
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recommender.cli.options import Json, Length, ModelFile, Users, Where, read, reads_ratings
from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings.options import ReadOptions

if TYPE_CHECKING:
    from recommender.recommend import Pick


@reads_ratings
def predict(
    model: ModelFile,
    pairs: Annotated[Path, typer.Argument(help="A user and an item on each row.")],
    *,
    options: ReadOptions,
) -> None:
    """Predict a rating for each row of a file, as CSV."""
    from recommender.ratings.read import read_pairs
    from recommender.recommend import Recommender

    recommender = Recommender.load(model)
    users, items = read_pairs(pairs, options)
    predictions = recommender.predict(users, items).astype(float).round(4).tolist()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["user", "item", "prediction"])
    writer.writerows(zip(_as_text(users), _as_text(items), predictions, strict=True))


@reads_ratings
def recommend(
    model: ModelFile,
    user: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="For this user. May be repeated.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--all", help="For every user.")] = False,
    ratings: Annotated[Path | None, typer.Option(help="For a new person, from their own export.")] = None,
    n: Length = 10,
    where: Where = None,
    users: Users = None,
    as_json: Json = False,
    *,
    options: ReadOptions,
) -> None:
    """List the items that someone will like best, and why."""
    if bool(user) + everyone + bool(ratings) != 1:
        raise InputError("Say who the list is for, with one of --user ID, --all or --ratings FILE.")
    from recommender.recommend import Recommender

    recommender = Recommender.load(model)
    if users:
        from recommender.items.read import read_users

        recommender.profiles = read_users(users)
    if ratings:
        lists = recommender.recommend_for(read(ratings, options), n, where or ())
    else:
        lists = recommender.recommend_many(user or None, n, where or ())
    for picks in lists:
        if picks.note and not everyone:
            log.info("%s", printable(picks.note))
        fields = {"user": picks.user} | ({"note": picks.note} if picks.note else {})
        _show(f"For {picks.user}:", fields, picks.items, as_json)


def similar(
    model: ModelFile,
    item: Annotated[str, typer.Argument(help="An item's id or title.")],
    n: Length = 10,
    where: Where = None,
    as_json: Json = False,
) -> None:
    """List the items most like one item."""
    from recommender.recommend import Recommender

    recommender = Recommender.load(model)
    found, picks = recommender.similar(item, n, where or ())
    if not picks:
        advice = "Loosen --where." if where else "The default model, with --items, finds the most."
        log.info("This %s model knows nothing like that item. %s", recommender.model.name, advice)
    _show(f"Like {recommender.catalogue.label(found)}:", {"item": found}, picks, as_json)


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def _show(heading: str, fields: dict[str, Any], picks: "list[Pick]", as_json: bool) -> None:
    if as_json:
        import msgspec

        print(msgspec.json.encode(fields | {"items": picks}).decode())
        return
    if picks:
        print(printable(heading))
    labels = [printable(f"{pick.title} [{pick.item}]" if pick.title else pick.item) for pick in picks]
    width = min(max(map(len, labels), default=0), 60)
    for place, (pick, label) in enumerate(zip(picks, labels, strict=True), 1):
        stars = "" if pick.prediction is None else f"predicted {pick.prediction:.1f}, "
        print(f"{place:>3}. {label:<{width}}  {stars}{printable(pick.because)}")


def _as_text(ids: list[str]) -> list[str]:
    """Ids as typed, except that one which a spreadsheet would run as a formula gets an apostrophe."""
    formulas = {name: f"'{name}" for name in set(ids) if re.match(r"=|[-+@].*[(|!]", name, re.DOTALL)}
    return [formulas.get(name, name) for name in ids] if formulas else ids
