"""What a query means, once it is parsed."""

from collections.abc import Iterator
from dataclasses import dataclass

from webmine.search.schema import WORD_FIELDS

EVERYWHERE: tuple[str, ...] = WORD_FIELDS


@dataclass(frozen=True, slots=True)
class Word:
    """A word in any of its forms or, if `exact`, only in this one."""

    text: str
    fields: tuple[str, ...] = EVERYWHERE
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Prefix:
    text: str
    fields: tuple[str, ...] = EVERYWHERE


@dataclass(frozen=True, slots=True)
class Phrase:
    words: tuple[str, ...]
    fields: tuple[str, ...] = EVERYWHERE


@dataclass(frozen=True, slots=True)
class Filter:
    """`site:`, `link:` and the other operators that choose pages by something other than their words."""

    name: str
    value: str


@dataclass(frozen=True, slots=True)
class AllOf:
    clauses: tuple["Clause", ...]
    preferred: tuple["Clause", ...] = ()  # these add to the score of a match


@dataclass(frozen=True, slots=True)
class AnyOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True, slots=True)
class Not:
    clause: "Clause"


Text = Word | Prefix | Phrase
Clause = Text | Filter | AllOf | AnyOf | Not


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    plain: tuple[Clause, ...]  # bare words, of which some will do if no page has them all
    strict: tuple[Clause, ...]  # quotes and operators, which always hold
    words: tuple[str, ...]  # the words that are asked for, in the order typed

    @property
    def whole(self) -> AllOf:
        return AllOf(self.plain + self.strict)


def sought(clause: Clause) -> Iterator[Text | Filter]:
    """The leaves that a page is asked to have."""
    match clause:
        case AllOf(clauses, preferred):
            for each in clauses + preferred:
                yield from sought(each)
        case AnyOf(clauses):
            for each in clauses:
                yield from sought(each)
        case Word() | Prefix() | Phrase() | Filter():
            yield clause
