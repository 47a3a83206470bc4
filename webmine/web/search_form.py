"""What the search page was asked: the words, and the filters that become operators in the query."""

from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from webmine.web.rendering import link

PERIODS = {"day": 1, "week": 7, "month": 31, "year": 366}

# A browser sends an empty date box as an empty string.
Day = Annotated[date | None, BeforeValidator(lambda text: text or None)]
OneWord = Annotated[str, Field(max_length=300, pattern=r"^[^\s\"()]*$")]


class SearchForm(BaseModel):
    q: str = ""
    site: OneWord = ""
    type: OneWord = ""
    past: Literal["", "day", "week", "month", "year"] = ""
    since: Day = None
    until: Day = None
    copies: bool = False
    page: int = Field(1, ge=1, le=10**6)

    @property
    def operators(self) -> str:
        since, until = self.since, self.until
        if self.past:
            since, until = datetime.now(UTC).date() - timedelta(PERIODS[self.past]), None
        elif since and until:
            since, until = sorted((since, until))
        dates = f"{since or ''}..{until or ''}" if since or until else ""
        values = {"site": self.site, "filetype": self.type, "daterange": dates}
        return " ".join(f"{name}:{value}" for name, value in values.items() if value)

    @property
    def query(self) -> str:
        # The brackets keep a stray OR among the words from reaching the filters.
        return f"{self.operators} ( {self.q} )" if self.operators else self.q.strip()

    def words_in(self, query: str) -> str:
        """What to put in the box for a respelling of `self.query`."""
        return query.partition(" ( ")[2].removesuffix(" )") if self.operators else query

    def kept(self, *but: str) -> dict[str, Any]:
        """The choices that carry over to the next search, which starts on its first page."""
        return self.model_dump(exclude={"page", *but}, exclude_defaults=True)

    def link(self, **changes: Any) -> str:
        return link("/", **self.kept() | changes)
