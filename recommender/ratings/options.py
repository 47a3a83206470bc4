"""What a user can say about a ratings file where the file does not say it itself."""

from dataclasses import dataclass, field
from typing import Any, Literal


def _option(help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class ReadOptions:
    """Each field is also a flag of every command that reads ratings."""

    user_column: str | None = _option("Name or number of the user column; none for one person's file.")
    item_column: str | None = _option("Name or number of the item column.")
    rating_column: str | None = _option("Name or number of the rating column; none for implicit feedback.")
    time_column: str | None = _option("Name or number of the time column; none to ignore times.")
    scale: str | None = _option("The lowest and highest possible rating, such as 1:10.")
    feedback: Literal["explicit", "implicit"] | None = _option("Whether values are opinions or counts.")
    layout: Literal["rows", "matrix"] | None = _option("A row for each rating, or for each user.")
    dates: Literal["day-first", "month-first"] | None = _option("How to read 01/02/2024.")
    skip_bad_rows: bool = _option("Count unreadable rows and go on without them.", False)
