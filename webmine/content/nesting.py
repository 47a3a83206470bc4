"""Refusing markup that would make the HTML parser slow, before it is parsed.

The standard's algorithm looks through the open elements at most tags, compares each attribute with those
before it, and opens unclosed formatting (`<b>`, `<font>`) again in every later block. All are quadratic.
This follows the open elements roughly, and errs on the side of leaving them open.
"""

import re
from collections import deque
from itertools import islice

from webmine.errors import UnreadableError

MAX_TAGS = 1_000_000
MAX_DEPTH = 2000
MAX_ATTRIBUTES = 1000
MAX_NAMES = 50_000
_TOO_MANY_ATTRIBUTES = f"A tag has more than {MAX_ATTRIBUTES:,} attributes, which is the limit."
_MAX_TAGS_TIMES_DEPTH = 200_000_000
_TOO_SHORT_FOR_MANY_NAMES = 10 * MAX_NAMES
_TOO_SHORT_TO_BE_SLOW = 65_536  # characters, if there are also too few tags to pass MAX_DEPTH


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
_FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
_TABLE_PARTS = _names("caption colgroup tbody td tfoot th thead tr")
_SCOPES = _names("applet caption desc foreignobject marquee mi mtext object select table td template th")
_BLOCKS = (_TABLE_PARTS | _SCOPES) | _names(
    "address article aside blockquote button center dd details dir div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav noscript ol p pre section"
    " summary ul"
)
_TABLES = _names("table template")
# What stops a tag from closing an element of this name that is further out.
_BARRIERS = {
    **dict.fromkeys(_BLOCKS - {"p", "form", "noscript"}, _SCOPES),
    **dict.fromkeys(_TABLE_PARTS | {"table"}, _TABLES),
    **dict.fromkeys(("li", "dd", "dt"), _BLOCKS - {"p", "div", "address", "dd", "dt"}),
}
_CLOSES_ITS_LIKE = _names("a dd dt li nobr optgroup option p rp rt") | _TABLE_PARTS
_SPECIAL_STARTS = VOID | _CLOSES_ITS_LIKE | {"html", "head", "body"}

_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_ATTRIBUTE_NAME = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+""")
# Half of all tags are in these, which change nothing, and dropping them is quicker than following them.
_PLAIN_INLINE = re.compile(r'<(span|a|code|em)(?: [a-z-]++="[^"<>]*+"){0,9}+>[^<>"\']*+</\1>')
_TOKEN = re.compile(
    r"<(?:/([a-z][^\s/>]*+)[^>]*+"
    r"|((script|style|textarea|title|xmp|iframe|noembed|noframes)[\s/>](?:[^<]++|<(?!/\3[\s/>]))*+)"
    rf"|([a-z][^\s/>]*+)((?:{_ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+[\s/]*+)(>[^<]*+</\4>|>|\Z|)"
    r"|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+)",
    re.DOTALL | re.ASCII,
)


def check_markup(markup: str) -> None:
    tags = markup.count("<")
    if tags > MAX_TAGS:
        raise UnreadableError(f"It has more than {MAX_TAGS:,} tags, which is the limit.")
    if tags > MAX_DEPTH or len(markup) > _TOO_SHORT_TO_BE_SLOW:
        _OpenElements(min(MAX_DEPTH, _MAX_TAGS_TIMES_DEPTH // (tags or 1))).follow(markup)


def _check_names(tokens: list[tuple[str, ...]]) -> None:
    """The parser keeps the names of tags and attributes in hash tables that never grow."""
    attributes = " ".join({token[4] for token in tokens})
    names = {token[0] or token[3] for token in tokens}.union(_ATTRIBUTE_NAME.findall(attributes))
    if len(names) > MAX_NAMES:
        raise UnreadableError(f"Its tags and attributes have more names than the limit of {MAX_NAMES:,}.")


class _OpenElements:
    def __init__(self, deepest: int) -> None:
        self._deepest = deepest
        self._names: deque[str] = deque([""])  # innermost first
        self._attributes: deque[str] = deque([""])
        self._unclosed: dict[tuple[str, str], int] = {}  # formatting, and what a copy of each costs
        self._cost_of_reopening = 0
        self._root_attributes: set[str] = set()

    def follow(self, markup: str) -> None:
        names, attributes_of = self._names, self._attributes
        reopened = 0
        markup = _PLAIN_INLINE.sub("", markup).lower() + ">"
        if len(markup) > _TOO_SHORT_FOR_MANY_NAMES:
            _check_names(_TOKEN.findall(markup))
        for token in _TOKEN.finditer(markup):
            closed, raw_text, _, name, attributes, ending = token.groups("")
            if self._cost_of_reopening and (reopened := reopened + self._cost_of_reopening) > 2 * MAX_TAGS:
                raise UnreadableError(
                    "Its unclosed formatting tags would be repeated past the limit on tags."
                )
            if closed:
                if closed == names[0]:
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
                if len(names) > self._deepest + 1:
                    self._refuse()
            elif name and not ending and attributes:
                raise UnreadableError(_TOO_MANY_ATTRIBUTES)
            elif raw_text.count("<") > self._deepest and ("svg" in names or "math" in names):
                self._refuse()  # there, a <style> or a <title> may hold elements

    def _refuse(self) -> None:
        raise UnreadableError(f"Its elements are nested deeper than the limit of {self._deepest:,}.")

    def _opens(self, name: str, attributes: str) -> bool:
        names = self._names
        if name in _CLOSES_ITS_LIKE:
            if name in _TABLE_PARTS and "table" not in names:
                return False
            if name in names:
                self._close(name)
            return True
        if name in ("html", "body"):  # a repeated one adds its attributes to the first
            self._root_attributes.update(re.findall(_ATTRIBUTE, attributes))
            if len(self._root_attributes) > MAX_ATTRIBUTES:
                raise UnreadableError(_TOO_MANY_ATTRIBUTES)
        if name in _SPECIAL_STARTS:
            return False
        return name in _BLOCKS or name in _FORMATTING or not ("svg" in names or "math" in names)

    def _close(self, name: str) -> None:
        names = self._names
        if name not in names:
            return
        depth = names.index(name)
        if not _BARRIERS.get(name, _BLOCKS).isdisjoint(islice(names, depth)):
            if name in _FORMATTING and depth < 8 and _SCOPES.isdisjoint(islice(names, depth)):
                del names[depth], self._attributes[depth]  # as in <b><p></b>
            return
        for _ in range(depth):
            inner, attributes = names.popleft(), self._attributes.popleft()
            if inner in _FORMATTING and name not in _TABLE_PARTS and name != "table":
                self._leave_unclosed(inner, attributes)
        names.popleft()
        self._attributes.popleft()

    def _leave_unclosed(self, name: str, attributes: str) -> None:
        key = (name, "" if name == "a" else attributes)  # a new link ends the one before
        extra = max(1 + len(attributes) // 100 - self._unclosed.get(key, 0), 0)
        self._unclosed[key] = self._unclosed.get(key, 0) + extra
        self._cost_of_reopening += extra
