"""A parsed page as one string, with the places of its links and of the elements that may matter.

Walking every text node in Python is slow. So marks are planted in the tree, lexbor joins the text, and
the marks are read back. Each starts with NUL, which the HTML parser never lets into a page's text.
"""

from collections.abc import Callable

from msgspec import Struct
from selectolax.lexbor import LexborNode

from webmine.content.declarations import Declarations
from webmine.content.roles import OF_TAG, Role, role_of
from webmine.content.spaces import one_line, one_line_in_utf8
from webmine.content.targets import Targets, check_link_count

_BREAK, _LINK, _LINK_END, _REGION, _REGION_END = b"\0B", b"\0[", b"\0]", b"\0B\0{", b"\0}\0B"
_PERMALINK_SIGNS = ("¶", "#", "§")
_IMAGE_DEPTH = 4  # how far inside a link its image is looked for
_FRAME_REGIONS = 60
LONGEST_LABEL = 300


class Link(Struct, gc=False):
    target: str
    nofollow: bool
    label: str = ""  # from the link's attributes
    alt: str = ""  # from its images
    start: int = 0
    end: int = 0


class Region(Struct, gc=False):
    role: Role
    start: int = 0
    end: int = 0
    row: int = 0  # the same for the cells of one table row


class Flow:
    """`text` has a line break between blocks. `links` and `regions` are in the order of their starts."""

    def __init__(self, root: LexborNode, targets: Targets, declarations: Declarations) -> None:
        self.links: list[Link] = []
        self.regions: list[Region] = []
        self.title: str | None = None
        self.has_scripts = False
        self._targets, self._declarations = targets, declarations
        self._latest_link = 0
        if base := root.css_first("base[href]"):
            targets.rebase(base.attributes["href"] or "")
        visit_of = _VISITS.get
        for node in root.traverse():  # a list of the nodes would keep the garbage collector busy
            if visit := visit_of(node.tag):
                visit(self, node)
        if language := root.attributes.get("lang") or root.attributes.get("xml:lang"):
            declarations.language = language
        marked = one_line_in_utf8(root.text()).replace(_BREAK, b"\n")
        # Links that touch, such as a post's tags, are set apart by their style.
        self.text = self._read_marks(marked.replace(_LINK_END + _LINK, _LINK_END + b" " + _LINK).decode())

    def _read_marks(self, marked: str) -> str:
        first, *pieces = marked.split("\0")
        position = len(first)
        links, regions = iter(self.links), iter(self.regions)
        unclosed: list[Link | Region] = []
        for piece in pieces:
            if (sign := piece[0]) in "]}":
                unclosed.pop().end = position
            else:
                span = next(links) if sign == "[" else next(regions)
                span.start = position
                unclosed.append(span)
            position += len(piece) - 1
        return first + "".join([piece[1:] for piece in pieces])

    def _block(self, node: LexborNode) -> None:
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)

    def _container(self, node: LexborNode) -> None:
        tag, attributes = node.tag or "", node.attributes
        role = (attributes or tag in OF_TAG) and role_of(tag, attributes)
        if role and not (role == "header" and _heads_an_article(node)):
            self._region(node, Region(role))
        else:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)

    def _cell(self, node: LexborNode) -> None:
        # A table that frames the page starts early; the many cells of data tables need no weighing.
        row = node.parent
        if row and len(self.regions) < _FRAME_REGIONS:
            self._region(node, Region(role_of("td", node.attributes) or "cell", row=row.mem_id))
        else:
            self._container(node)

    def _heading(self, node: LexborNode) -> None:
        self._region(node, Region("h1" if node.tag == "h1" else "heading"))

    def _region(self, node: LexborNode, region: Region) -> None:
        self.regions.append(region)
        node.insert_before(_REGION)
        node.insert_after(_REGION_END)

    def _anchor(self, node: LexborNode) -> None:
        attributes = node.attributes
        if "href" not in attributes:
            return
        href = attributes["href"] or ""
        if (target := self._targets.resolve(href)) and target != self._targets.url:
            relations = attributes.get("rel")
            nofollow = bool(relations and _disowns(relations))
            label = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title")
            self._link(node, Link(target, nofollow, label or ""))
        elif href.startswith("#") and (child := node.first_child):
            holder = node if child.is_text_node else child
            if holder.text(deep=False) in _PERMALINK_SIGNS:
                self._silence(holder)

    def _superscript(self, node: LexborNode) -> None:
        """A footnote's mark is no part of the word before it, as the end of "1st" or "m2" is."""
        if any(near and near.tag == "a" for near in (node.first_child, node.parent)):
            node.insert_before(" ")

    def _frame(self, node: LexborNode) -> None:
        self._silence(node)
        attributes = node.attributes
        target = self._targets.resolve(source) if (source := attributes.get("src")) else None
        if target and target != self._targets.url:
            self._link(node, Link(target, False, attributes.get("title") or ""))

    def _link(self, node: LexborNode, link: Link) -> None:
        self.links.append(link)
        check_link_count(len(self.links))
        self._latest_link = node.mem_id
        node.insert_before(_LINK)
        node.insert_after(_LINK_END)

    def _image(self, node: LexborNode) -> None:
        holder = node.parent
        for _ in range(_IMAGE_DEPTH):
            if holder is None:
                return
            if holder.mem_id == self._latest_link:
                link = self.links[-1]
                link.alt = f"{link.alt} {node.attributes.get('alt') or ''}"[:LONGEST_LABEL].strip()
                return
            holder = holder.parent

    def _meta(self, node: LexborNode) -> None:
        attributes = node.attributes
        # A refresh there sends away only those without scripts; the page itself is what a browser shows.
        if not ("http-equiv" in attributes and node.parent and node.parent.tag == "noscript"):
            self._declarations.add_meta(attributes)

    def _relation(self, node: LexborNode) -> None:
        self._declarations.add_link(node.attributes)

    def _title(self, node: LexborNode) -> None:
        if self.title is None and not (node.parent and node.parent.tag in ("svg", "g", "symbol", "path")):
            self.title = one_line(node.text())
        self._silence(node)

    def _script(self, node: LexborNode) -> None:
        self.has_scripts |= "json" not in (node.attributes.get("type") or "")
        self._silence(node)

    def _silence(self, node: LexborNode) -> None:
        if (child := node.first_child) and child.is_text_node:
            child.decompose()


def _heads_an_article(header: LexborNode) -> bool:
    parent = header.parent
    is_inside = any(node and node.tag == "article" for node in (parent, parent and parent.parent))
    return is_inside and header.tag == "header" and header.css_first("h1, h2, h3") is not None


def _disowns(relations: str) -> bool:
    return not {"nofollow", "ugc", "sponsored"}.isdisjoint(relations.lower().replace(",", " ").split())


_VISITS: dict[str | None, Callable[[Flow, LexborNode], None]] = {
    tag: visit
    for visit, tags in (
        (
            Flow._block,
            "li dt dd dl tr th pre blockquote br hr caption figure figcaption fieldset legend summary",
        ),
        (Flow._block, "details address option button hgroup listing xmp text"),
        (Flow._container, f"div p section article ul ol table form center {' '.join(OF_TAG)}"),
        (Flow._cell, "td"),
        (Flow._heading, "h1 h2 h3 h4 h5 h6"),
        (Flow._anchor, "a area"),
        (Flow._superscript, "sup"),
        (Flow._frame, "frame iframe"),
        (Flow._image, "img"),
        (Flow._meta, "meta"),
        (Flow._relation, "link"),
        (Flow._title, "title"),
        (Flow._script, "script"),
        (Flow._silence, "style textarea noframes noembed rp rt annotation"),
    )
    for tag in tags.split()
}
