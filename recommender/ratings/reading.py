"""What was read from a ratings file, with an account of every row."""

from dataclasses import dataclass, field
from typing import Any

from recommender.ratings.columns import Columns
from recommender.ratings.data import Ratings

_NOTES = {
    "blank": "blank",
    "repeated": "repeated (the latest wins)",
    "skipped": "bad and skipped",
    "title_rows": "above the table",
    "unrated": "seen but not rated",
}


@dataclass(frozen=True)
class Reading:
    """Ratings, and how the file was read. `labels` are the file's own titles, years and the like, by item."""

    ratings: Ratings
    table_name: str
    format: str
    columns: Columns
    left_out: dict[str, int]
    scale_is_known: bool
    labels: dict[str, list[str]] = field(default_factory=dict)

    def summary(self) -> dict[str, Any]:
        ratings = self.ratings
        users, items = ratings.shape
        return {
            "ratings": len(ratings.rated),
            "users": users,
            "items": items,
            "mean": round(ratings.mean, 6),
            "scale": list(ratings.scale),
            "feedback": "implicit" if ratings.implicit else "explicit",
            "sparsity": round(1 - len(ratings) / (users * items), 6),
            "unrated": len(ratings) - len(ratings.rated),
            **self.left_out,
            "format": self.format,
            "columns": vars(self.columns),
        }

    def describe(self) -> str:
        """One line that accounts for every row."""
        ratings, (users, items) = self.ratings, self.ratings.shape
        kind = "implicit ratings" if ratings.implicit else "ratings from {:g} to {:g}".format(*ratings.scale)
        counts = self.left_out | {"unrated": len(ratings) - len(ratings.rated)}
        notes = [f"{count:,} {_NOTES[name]}" for name, count in counts.items() if count]
        people = f"{users:,} users" if users > 1 else "one user"
        read = f"{self.table_name}: {len(ratings.rated):,} {kind} by {people} of {items:,} items"
        return "; ".join([read, *notes]) + "."
