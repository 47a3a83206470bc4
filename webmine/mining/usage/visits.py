"""Cutting page views into visits."""

from collections import Counter

import polars as pl

PAUSE = 30 * 60  # a longer one ends a visit
# Nobody reads this many pages in one visit at this pace.
_ROBOT_PAGES, _ROBOT_SECONDS_A_PAGE = 100, 2


def visits_in(views: pl.DataFrame, robots: pl.Series, dropped: Counter[str]) -> pl.DataFrame:
    """People's views in order, each with the number of its visit. All of a visitor's views must be there."""
    visitor, at, item = pl.col("visitor"), pl.col("at"), pl.col("item")
    same_visitor = visitor.eq_missing(visitor.shift())
    # The same line comes twice where rotated files overlap.
    repeated = same_visitor & (at == at.shift()) & (item == item.shift())
    once = views.sort("visitor", "at", "item", "source").filter(~repeated)
    cut = once.with_columns(visit=(~same_visitor | (at > at.shift() + PAUSE)).cum_sum())
    hasty = (
        cut.filter(pl.len().over("visit") >= _ROBOT_PAGES)
        .group_by("visit", "visitor")
        .agg(pages=item.n_unique(), seconds=at.max() - at.min())
        .filter(pl.col("pages") >= _ROBOT_PAGES, pl.col("seconds") < _ROBOT_SECONDS_A_PAGE * pl.col("pages"))
    )
    people = cut.filter(~visitor.is_in(pl.concat([robots, hasty["visitor"]]).implode()))
    dropped.update(repeated=len(views) - len(once), robots=len(once) - len(people))
    return people.with_columns(pl.col("visit").rle_id())
