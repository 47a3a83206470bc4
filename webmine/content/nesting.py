"""Refusing markup that would make the HTML parser slow, before it is parsed.

The standard's algorithm looks through the open elements at most tags, compares each attribute with those
before it, and opens unclosed formatting (`<b>`, `<font>`) again in every later block. All are quadratic.
This follows the open elements roughly, and errs on the side of leaving them open.
"""

import re
from collections import Counter, deque
from itertools import islice

from webmine.content import tags
from webmine.content.balance import balance_of
from webmine.content.tags import BLOCKS, FORMATTING, MAX_ATTRIBUTES, SCOPES, TABLE_PARTS
from webmine.errors import UnreadableError

MAX_TAGS = 1_000_000
MAX_DEPTH = 2000
MAX_NAMES = 50_000
_TOO_MANY_ATTRIBUTES = f"A tag has more than {MAX_ATTRIBUTES:,} attributes, which is the limit."
_MAX_TAGS_TIMES_DEPTH = 200_000_000
_MAX_REOPENED = 2 * MAX_TAGS
_TOO_SHORT_FOR_MANY_NAMES = 10 * MAX_NAMES
_TOO_SHORT_TO_BE_SLOW = 65_536  # characters, if there are also too few tags to pass MAX_DEPTH

# What stops a tag from closing an element of this name that is further out.
_BARRIERS = {
    **dict.fromkeys(BLOCKS - {"p", "form", "noscript"}, SCOPES),
    **dict.fromkeys(TABLE_PARTS | {"table"}, tags.TABLES),
    **dict.fromkeys(("li", "dd", "dt"), BLOCKS - {"p", "div", "address", "dd", "dt"}),
}
_SPECIAL_STARTS = tags.VOID | tags.CLOSES_ITS_LIKE | tags.ROOTS | {"head"}
_SETS_THE_LANGUAGE = tags.FOREIGN | tags.LEAVES_FOREIGN | {"foreignobject"}

_ATTRIBUTE_NAME = re.compile(rf"([^\s/>=]++){tags.VALUE}")
_CLOSES_ITSELF = re.compile(rf"(?:{tags.ATTRIBUTE})*+[\s/]*/")  # not if the slash ends a bare value
# Half of all tags are in these, which change nothing, and dropping them is quicker than following them.
_PLAIN_INLINE = re.compile(r'<(span|a|code|em)(?: [a-z-]++="[^"<>]*+"){0,9}+>[^<>"\']*+</\1>')
_TOKEN = re.compile(
    r"<(?:/([a-z][^\s/>]*+)[^>]*+"
    rf"|{tags.RAW_TEXT_START}>{tags.RAW_TEXT_CONTENT}"
    rf"|([a-z][^\s/>]*+)({tags.ATTRIBUTES})(>[^<]*+</\4>|>|\Z|)"
    r"|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+)",
    re.DOTALL | re.ASCII,
)


def check_markup(markup: str) -> None:
    count = markup.count("<")
    if count > MAX_TAGS:
        raise UnreadableError(f"It has more than {MAX_TAGS:,} tags, which is the limit.")
    if count <= MAX_DEPTH and len(markup) <= _TOO_SHORT_TO_BE_SLOW:
        return
    markup = markup.replace("\v", "_")  # a space to regular expressions, but not to HTML
    if len(markup) > _TOO_SHORT_FOR_MANY_NAMES:
        _check_names(markup)
    deepest = min(MAX_DEPTH, _MAX_TAGS_TIMES_DEPTH // (count or 1))
    balance = balance_of(markup)
    if balance is None or balance.depth > deepest or balance.reopening > _MAX_REOPENED:
        _OpenElements(deepest).follow(markup)


def _check_names(markup: str) -> None:
    """The parser keeps the names of tags and attributes in hash tables that never grow."""
    tokens = _TOKEN.findall(markup.lower() + ">")
    attributes = " ".join({token[4] for token in tokens})
    names = {token[0] or token[3] for token in tokens}.union(_ATTRIBUTE_NAME.findall(attributes))
    if len(names) > MAX_NAMES:
        raise UnreadableError(f"Its tags and attributes have more names than the limit of {MAX_NAMES:,}.")


class _OpenElements:
    def __init__(self, deepest: int) -> None:
        self._deepest = deepest
        self._names: deque[str] = deque([""])  # innermost first
        self._attributes: deque[str] = deque([""])
        self._formatting: Counter[tuple[str, str | int]] = Counter()  # that the parser may open again
        self._cost_of_reopening = 0
        self._root_attributes: set[str] = set()

    def follow(self, markup: str) -> None:
        names, attributes_of = self._names, self._attributes
        reopened = hidden = 0
        for token in _TOKEN.finditer(_PLAIN_INLINE.sub("", markup).lower() + ">"):
            closed, _, raw_text, name, attributes, ending = token.groups("")
            if self._cost_of_reopening and (reopened := reopened + self._cost_of_reopening) > _MAX_REOPENED:
                raise UnreadableError(
                    "Its unclosed formatting tags would be repeated past the limit on tags."
                )
            if closed:
                if closed == names[0] and closed not in FORMATTING:
                    names.popleft()
                    attributes_of.popleft()
                else:
                    self._close(closed)
            elif ending == ">":
                if (name in _SPECIAL_STARTS or attributes.endswith("/")) and not self._opens(
                    name, attributes
                ):
                    continue
                names.appendleft(name)
                attributes_of.appendleft(attributes)
                if name in FORMATTING:
                    self._count_formatting(name, attributes, 1)
                if len(names) > self._deepest + 1:
                    self._refuse()
            elif name and not ending and attributes:
                raise UnreadableError(_TOO_MANY_ATTRIBUTES)
            elif raw_text and not tags.FOREIGN.isdisjoint(names):
                hidden += raw_text.count("<")  # there, a <style> or a <title> may hold elements
                if hidden > self._deepest:
                    self._refuse()

    def _refuse(self) -> None:
        raise UnreadableError(f"Its elements are nested deeper than the limit of {self._deepest:,}.")

    def _opens(self, name: str, attributes: str) -> bool:
        names = self._names
        if name in tags.FOREIGN or (name not in tags.LEAVES_FOREIGN and self._is_in_foreign()):
            return not _CLOSES_ITSELF.fullmatch(attributes)
        if name in tags.CLOSES_ITS_LIKE:
            if name in TABLE_PARTS and "table" not in names:
                return False
            if name in names:
                self._close(name)
            return True
        if name in tags.ROOTS:  # a repeated one adds its attributes to the first
            self._root_attributes.update(re.findall(tags.ATTRIBUTE, attributes))
            if len(self._root_attributes) > MAX_ATTRIBUTES:
                raise UnreadableError(_TOO_MANY_ATTRIBUTES)
        return name not in _SPECIAL_STARTS

    def _is_in_foreign(self) -> bool:
        return next(filter(_SETS_THE_LANGUAGE.__contains__, self._names), "") in tags.FOREIGN

    def _close(self, name: str) -> None:
        names, attributes_of = self._names, self._attributes
        if name not in names:
            return
        depth = names.index(name)
        if _BARRIERS.get(name, BLOCKS).isdisjoint(islice(names, depth)):
            for left in range(depth, 0, -1):
                inner, attributes = names.popleft(), attributes_of.popleft()
                if inner in FORMATTING and not tags.CELLS.isdisjoint(
                    islice(names, left)
                ):  # it ends with its cell
                    self._count_formatting(inner, attributes, -1)
            depth = 0
        elif not (name in FORMATTING and depth < 8 and SCOPES.isdisjoint(islice(names, depth))):
            return  # the tag is ignored; but in <b><p></b> it is not
        if name in FORMATTING:
            self._count_formatting(name, attributes_of[depth], -1)
        del names[depth], attributes_of[depth]

    def _count_formatting(self, name: str, attributes: str, change: int) -> None:
        """Of equal elements the parser keeps only a few, and a new link ends the one before."""
        cost = tags.copying_cost(len(attributes))
        key = name, cost if name == "a" else attributes
        before = self._formatting[key]
        self._formatting[key] += change
        self._cost_of_reopening += cost * (bool(before + change) - bool(before))
