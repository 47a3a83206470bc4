"""Telling a page's main content from its site's template. When in doubt, text is content."""

import re
from bisect import bisect_left
from itertools import accumulate, groupby

from webmine.content.flow import Flow, Region
from webmine.records import Context

Stretch = tuple[int, int, Context]

_PARAGRAPH = 200  # characters: enough to be more than a label or a notice
_LABEL = 32  # characters: a clock, or a count of comments, has fewer
_SHORT_LINE = 160
_EDGE_LINES = 6
_LINE = re.compile(r"\S[^\n]*")
_STAMP = re.compile(
    r"\W*(?:(?:this )?(?:page|site|document) (?:was )?)?"
    r"(?:last (?:updated?|modified|changed?|edited)|(?:generated|rendered|served) (?:on|at|in)"
    r"|(?:the )?(?:current|server|local) (?:date|time)|today is|you are visitor)\b.*\d",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?:\S+ ){0,5}\d\d?:\d\d:\d\d(?: [ap]m)?(?: utc| gmt)?\W*$", re.IGNORECASE)
_SMALL_PRINT = re.compile(
    r"^\W*(?:\S+ )?©|©\s*\d|copyright ©|^\W*copyright (?:\(c\)|\d)|all rights reserved"
    r"|^powered by (?!(?-i:[a-z]+) )",  # but not by two batteries
    re.IGNORECASE,
)


def divide(flow: Flow) -> list[Stretch]:
    """The whole text, cut into stretches of `nav`, `body` and `footer`."""
    return _Layout(flow).divide()


class _Layout:
    def __init__(self, flow: Flow) -> None:
        self._text, self._regions = flow.text, flow.regions
        self._link_starts = [link.start for link in flow.links]
        self._link_sizes = [0, *accumulate([link.end - link.start for link in flow.links])]
        self._all_prose = self._prose(0, len(flow.text))
        self._titles = [region for region in flow.regions if region.role == "h1"]
        mains = [region for region in flow.regions if region.role == "main"]
        self._main = Region("main", mains[0].start, max(main.end for main in mains)) if mains else None

    def divide(self) -> list[Stretch]:
        stretches = self._by_roles()
        if self._main:
            stretches = self._within_main(stretches, self._main)
        elif not any(context == "nav" for _, _, context in stretches):
            stretches = self._without_link_columns(stretches)
        return self._without_edges(stretches)

    def _by_roles(self) -> list[Stretch]:
        stretches: list[Stretch] = []
        position = contents_end = 0
        text_above = 0
        for region in self._regions:
            if region.start < max(position, contents_end):
                continue
            if region.role == "contents" and self._prose(region.start, region.end) < _PARAGRAPH:
                contents_end = region.end
            elif context := self._context(region, text_above + region.start - position < _PARAGRAPH):
                between = len(self._text[position : region.start].strip())
                start = region.start if between or position else 0  # a logo above the first menu joins it
                stretches += [(position, start, "body"), (start, region.end, context)]
                text_above += between
                position = region.end
        return [*stretches, (position, len(self._text), "body")]

    def _context(self, region: Region, comes_first: bool) -> Context | None:
        role, main = region.role, self._main
        in_main = main is not None and _holds(main, region)
        if role == "header":
            is_template = comes_first and not in_main and not self._holds_page_title(region)
        elif role == "menu" or (role == "aside" and in_main):
            is_template = self._is_mostly_links(region.start, region.end)
        else:
            is_template = role in ("nav", "footer", "aside", "noscript")
        if not is_template or self._is_the_content(region):
            return None
        return "footer" if role == "footer" else "nav"

    def _holds_page_title(self, region: Region) -> bool:
        """A site's name in a header is a link, or is followed by the page's own `h1`."""
        title = self._titles[-1] if self._titles else None
        return title is not None and _holds(region, title) and not self._links(title.start - 2, title.end)

    def _is_the_content(self, region: Region) -> bool:
        """A wrapper with a misleading name, or an element that was never closed."""
        if self._main and not _holds(self._main, region):
            return _holds(region, self._main)
        prose = self._prose(region.start, region.end)
        if self._main and region.role == "nav" and not self._is_mostly_links(region.start, region.end):
            return prose > max(0.7 * (self._main.end - self._main.start), _LABEL)  # a classified ad, say
        if self._titles and _holds(region, self._titles[-1]) and region.role != "header":
            return prose > 0.5 * self._all_prose
        return prose > max(0.9 * self._all_prose, _PARAGRAPH)

    def _within_main(self, stretches: list[Stretch], main: Region) -> list[Stretch]:
        inside = len(self._text[main.start : main.end].strip())
        outside = sum(self._prose(start, end) for start, end, context in stretches if context == "body")
        if not inside or outside - inside > max(4 * inside, _PARAGRAPH):
            return stretches
        stretches, position = _repaint(stretches, 0, self._start_of(main), "nav"), main.end
        for region in self._regions:
            is_after = region.role == "comments" and region.start >= position
            if is_after and self._prose(region.start, region.end) > _LABEL:
                stretches, position = _repaint(stretches, position, region.start, "nav"), region.end
        return _repaint(stretches, position, len(self._text), "nav")

    def _start_of(self, main: Region) -> int:
        """The page's title may stand just above, or above an introduction."""
        if not self._titles or (gap := main.start - self._titles[-1].end) < 0:
            return main.start
        title = self._titles[-1]
        has_its_own = any(
            it.role == "heading" and 0 <= it.start - main.start < _LABEL for it in self._regions
        )
        is_introduced = gap < 5 * _PARAGRAPH and not (has_its_own or self._links(title.start - 2, main.start))
        return title.start if gap < _PARAGRAPH or is_introduced else main.start

    def _without_link_columns(self, stretches: list[Stretch]) -> list[Stretch]:
        """On a page with no telling names: links above the content, and in the cells beside it."""
        cells = sorted((region for region in self._regions if region.row), key=lambda cell: cell.row)
        for _, group in groupby(cells, lambda cell: cell.row):
            row = list(group)
            if any(self._prose(cell.start, cell.end) > max(0.6 * self._all_prose, 80) for cell in row):
                for cell in row:
                    if self._is_link_list(cell.start, cell.end):
                        stretches = _repaint(stretches, cell.start, cell.end, "nav")
        top = self._content_start()
        return _repaint(stretches, 0, top, "nav") if self._is_link_list(0, top) else stretches

    def _content_start(self) -> int:
        """At the first heading or the first sentence that is not a link."""
        headings = (region for region in self._regions if region.role in ("h1", "heading"))
        heading = next((region.start for region in headings if not self._links(region.start, region.end)), 0)
        for line in _LINE.finditer(self._text, 0, heading or len(self._text)):
            if self._prose(*line.span()) > 80 and not self._is_mostly_links(*line.span()):
                return line.start()
        return heading

    def _without_edges(self, stretches: list[Stretch]) -> list[Stretch]:
        """Clocks above the content; and below it clocks, small print and bars of links."""
        body = [(start, end) for start, end, context in stretches if context == "body"]
        body = [(start, end) for start, end in body if _LINE.search(self._text, start, end)]
        if not body:
            return stretches
        first = _LINE.search(self._text, *body[0])
        start, end = body[-1]
        last_lines = list(_LINE.finditer(self._text, max(start, end - _EDGE_LINES * _SHORT_LINE), end))
        times = [line for line in last_lines if _TIME.match(line[0]) and not _STAMP.match(line[0])]
        has_a_clock = len(times) < 3  # more are a timetable
        for line in reversed(last_lines[-_EDGE_LINES:]):
            is_closing = self._is_closing_line(line) or (has_a_clock and _TIME.match(line[0]))
            if (first and line.start() == first.start()) or not is_closing:
                break
            stretches = _repaint(stretches, line.start(), end, "footer")
        if first and len(first[0]) < _SHORT_LINE and (_STAMP.match(first[0]) or _TIME.match(first[0])):
            stretches = _repaint(stretches, *first.span(), "nav")
        return stretches

    def _is_closing_line(self, line: re.Match[str]) -> bool:
        words = line[0].strip()
        if len(words) > _SHORT_LINE:
            return False
        is_bar = "|" in words and self._links(*line.span()) > 1 and self._is_mostly_links(*line.span())
        return bool(is_bar or _STAMP.match(words) or _SMALL_PRINT.search(words))

    def _links(self, start: int, end: int) -> int:
        return bisect_left(self._link_starts, end) - bisect_left(self._link_starts, start)

    def _linked(self, start: int, end: int) -> int:
        sizes, starts = self._link_sizes, self._link_starts
        return sizes[bisect_left(starts, end)] - sizes[bisect_left(starts, start)]

    def _prose(self, start: int, end: int) -> int:
        """Characters outside links, less an allowance for what separates the links."""
        return max(end - start - self._linked(start, end) - 4 * self._links(start, end), 0)

    def _is_mostly_links(self, start: int, end: int) -> bool:
        return self._links(start, end) > 0 and self._prose(start, end) <= self._linked(start, end) + 20

    def _is_link_list(self, start: int, end: int) -> bool:
        return self._links(start, end) >= 3 and self._is_mostly_links(start, end)


def _holds(outer: Region, inner: Region) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _repaint(stretches: list[Stretch], start: int, end: int, context: Context) -> list[Stretch]:
    """Give another context to whatever is `body` between two places."""
    painted: list[Stretch] = []
    for low, high, old in stretches:
        if old != "body" or high <= start or low >= end:
            painted.append((low, high, old))
        else:
            cut_low, cut_high = max(low, start), min(high, end)
            painted += [(low, cut_low, old), (cut_low, cut_high, context), (cut_high, high, old)]
    return painted
