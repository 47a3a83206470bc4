"""The query language. Whoosh's parser finds the structure; anything that it cannot place is ordinary text."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from webmine.errors import WebmineError
from webmine.search import analysis
from webmine.search.clauses import EVERYWHERE, AllOf, AnyOf, Clause, Filter, Not, Phrase, Prefix, Query, Word
from webmine.search.stock import qparser

LONGEST_QUERY = 1000  # characters
_MOST_BRACKETS = 32  # past this they are punctuation

_FIELDS = {
    "intitle": ("title",),
    "intext": ("body", "headings"),
    "inurl": ("url",),
    "inanchor": ("anchors", "menus"),
}
_FILTERS = ("site", "filetype", "daterange", "link", "related", "info", "cache")

_FIELD = f"(?ai:{'|'.join(_FIELDS)})"
_FILTER = f"(?ai:{'|'.join(_FILTERS)})"
_ALL_IN = re.compile(rf"(?<!\S)(?ai:all)({_FIELD}):")
# The stretches of a query that are not words to look for.
OPERATOR = re.compile(rf"(?<![^\s(])(?:-\w\S*|-?{_FILTER}:\S+|(?ai:all)?{_FIELD}:|(?:OR|AND)(?=\s))")
_INCHES = re.compile(r'(?<=\d)"|("[^"]*")')  # a quote after a digit, unless it ends a phrase
_GAP = re.compile(r"(?ai:\b(site:) +(?=[\w-]+\.\w)|\b(filetype:) +(?=(?:html?|pdf|txt)\b))")
_URL = re.compile(r'\s*(https?://[^\s"()]+)\s*')
_TYPOGRAPHY = str.maketrans("“”„«»\u3000\u00a0", '"""""  ')


class _Filters(qparser.plugins.TaggingPlugin):
    # A closing bracket belongs to a URL only if the URL opened it.
    expr = rf'(?P<name>{_FILTER}):(?P<value>"[^"]+"|(?:[^\s()]|\([^\s()]*\))+)'

    class nodetype(qparser.syntax.SyntaxNode):
        def __init__(self, name: str, value: str) -> None:
            self.clause = Filter(name.lower(), value.strip('"'))


class _Words(qparser.plugins.TaggingPlugin):
    """Without it, the parser tries every other pattern at each letter of a word."""

    expr = r'(?P<text>[^\s()"]+)'
    nodetype = qparser.syntax.WordNode
    priority = 200


_PARSER = qparser.QueryParser(
    None,
    None,
    [
        _Filters(),
        _Words(),
        qparser.FieldsPlugin(rf"(?P<text>{_FIELD}):(?=\S)"),
        qparser.PhrasePlugin(r'(?s)"(?P<text>[^"]*)"(?P<slop>)'),
        qparser.GroupPlugin(),
        qparser.OperatorsPlugin(Not=r'(?<![^\s(])-(?=[\w"(])', AndNot=None, AndMaybe=None, Require=None),
    ],
)


def parse(text: str) -> Query:
    if len(text) > LONGEST_QUERY:
        raise WebmineError(
            f"The query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}. Shorten it."
        )
    text = text.encode(errors="replace").decode()  # a terminal can hand over lone surrogates
    typed = _GAP.sub(r"\1\2", _INCHES.sub(lambda found: found[1] or " ", text.translate(_TYPOGRAPHY)))
    if url := _URL.fullmatch(typed):  # the page itself, and those that mention it
        typed = f"info:{url[1]} OR {url[1]}"
    if typed.count("(") > _MOST_BRACKETS:
        typed = typed.replace("(", " ").replace(")", " ")
    before, *sections = _ALL_IN.split(typed)
    trees = [(_PARSER.process(before), EVERYWHERE)]
    for operator, rest in zip(sections[::2], sections[1::2], strict=True):
        trees.append((_PARSER.process(rest), _FIELDS[operator.lower()]))
    plain: list[Clause] = []
    strict: list[Clause] = []
    for tree, fields in trees:
        for node in _conjuncts(tree):
            is_plain = fields == EVERYWHERE and _is_plain(node)
            (plain if is_plain else strict).extend(_clauses(node, fields))
    words = tuple(word for tree, _ in trees for word in _words(tree))
    return Query(text, tuple(dict.fromkeys(plain)), tuple(dict.fromkeys(strict)), words)


def _conjuncts(node: Any) -> Iterator[Any]:
    if isinstance(node, qparser.syntax.AndGroup):
        for child in node:
            yield from _conjuncts(child)
    else:
        yield node


def _is_plain(node: Any) -> bool:
    if isinstance(node, qparser.syntax.OrGroup | qparser.syntax.AndGroup):
        return all(map(_is_plain, node))
    return isinstance(node, qparser.syntax.WordNode) and not node.fieldname


def _words(node: Any) -> Iterator[str]:
    if isinstance(node, qparser.syntax.TextNode):
        yield from analysis.words(node.text)
    elif isinstance(node, qparser.syntax.OrGroup | qparser.syntax.AndGroup):
        for child in node:
            yield from _words(child)


def _clauses(node: Any, fields: tuple[str, ...]) -> list[Clause]:
    """All that a node asks for; nothing, for mere punctuation or a stray operator."""
    syntax = qparser.syntax
    if isinstance(node, _Filters.nodetype):
        return [node.clause]
    if isinstance(node, syntax.TextNode):
        fields = _FIELDS[node.fieldname.lower()] if node.fieldname else fields
        return (
            _unquoted(node.text, fields) if isinstance(node, syntax.WordNode) else _quoted(node.text, fields)
        )
    if not isinstance(node, syntax.GroupNode):
        return []
    children = [clauses for child in node if (clauses := _clauses(child, fields))]
    if isinstance(node, syntax.OrGroup) and len(children) > 1:
        return [AnyOf(tuple(AllOf(tuple(clauses)) for clauses in children))]
    flat = [clause for clauses in children for clause in clauses]
    return [Not(AllOf(tuple(flat)))] if flat and isinstance(node, syntax.NotGroup) else flat


def _quoted(text: str, fields: tuple[str, ...]) -> list[Clause]:
    words = tuple(analysis.words(text))
    if len(words) > 1:
        return [Phrase(words, fields)]
    return [
        Word(word, fields, exact=True) for word in map(analysis.fold, analysis.split(text)) if word.strip("_")
    ]


def _unquoted(text: str, fields: tuple[str, ...]) -> list[Clause]:
    """Text without spaces: a word, `os.path.join`, or a run of Chinese."""
    written = [word for word in map(analysis.fold, analysis.split(text)) if word.strip("_")]
    clauses: list[Clause] = []
    for is_unspaced, run in groupby(written, key=analysis.is_unspaced):
        words = list(run)
        if is_unspaced and len(words) > 1:
            clauses += [Phrase(pair, fields) for pair in pairwise(words)]
        else:
            clauses += [_word(word, fields) for word in words]
    if written and text.endswith("*") and not analysis.is_unspaced(written[-1]):
        return [*clauses[:-1], Prefix(written[-1], fields)]
    if len(clauses) < 2 or any(isinstance(clause, Phrase) for clause in clauses):
        return clauses
    as_typed = Phrase(tuple(analysis.words(text)), fields)
    return [as_typed if fields == _FIELDS["inurl"] else AllOf(tuple(clauses), (as_typed,))]


def _word(word: str, fields: tuple[str, ...]) -> Clause:
    if "_" not in word:
        return Word(word, fields)
    # `snake_case` is also found inside `my_snake_case`, and ranks higher where it stands alone.
    pieces = tuple(filter(None, word.split("_")))
    inside = Phrase(pieces, fields) if len(pieces) > 1 else Word(pieces[0], fields, exact=True)
    return AllOf((inside,), (Word(word, fields, exact=True),))
