"""What an element's tag, role, id and classes suggest that it is. `template.py` weighs the suggestion."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal[
    "main",  # the author says that the content is here
    "contents",  # a table of contents
    "comments",  # readers', which are content even after the main part
    "nav",  # template, wherever it stands
    "footer",
    "header",  # template if it comes first
    "aside",  # template if it is outside the content or mostly links
    "menu",  # template if it is mostly links
    "cell",  # perhaps a column of a page that is laid out as a table
    "noscript",
    "h1",
    "heading",
]

OF_TAG: dict[str, Role] = {
    "main": "main",
    "nav": "nav",
    "select": "nav",
    "dialog": "nav",
    "footer": "footer",
    "header": "header",
    "aside": "aside",
    "menu": "menu",
    "noscript": "noscript",
}
_OF_ARIA: dict[str, Role] = {
    "main": "main",
    "doc-toc": "contents",
    "navigation": "nav",
    "search": "nav",
    "menubar": "nav",
    "dialog": "nav",
    "alertdialog": "nav",
    "timer": "nav",
    "contentinfo": "footer",
    "banner": "header",
    "complementary": "aside",
}
# Words that may stand beside a telling one, as in "site-footer" or "leftNavBar". Any other word casts doubt:
# "has-sidebar" is no sidebar, and "card-footer" no footer.
_FILLER = (
    "site|page|global|main|primary|secondary|top|bottom|left|right|side|sub|mobile|bar|box|area|col|column"
    "|wrap|wrapper|container|inner|outer|panel|slot|unit|links?|list|text|notice|banner|sphinx|widget|md|js|the(?!ad)"
)
_TELLING: dict[Role, str] = {
    "contents": "toc|toctree|contents|tableofcontents",
    "comments": "comments",
    "footer": "footer|foot|ft|navfooter|colophon|copyright|lastupdated?|lastmod|lastmodified",
    "nav": "nav|navi|navigation|navheader|breadcrumbs?|crumbs|pagination|pager|skip|skipto|tagline|logo|clock"
    "|ads?|adverts?|advertisements?|advertising|adsbygoogle|sponsored|cookieconsent|cookiebanner|cookienotice"
    "|searchmenu|searchform|searchbox|sharebuttons|socialshare|robotsnocontent",
    "aside": "sidebar",
    "header": "header|masthead|hd|topbar|banner",
}
_NAME = re.compile(
    f"(?:{_FILLER})*(?:{'|'.join(f'(?P<{role}>{words})' for role, words in _TELLING.items())})(?:{_FILLER})*"
)
_LOOSE_NAME = re.compile("nav(?!y)|menu|sidebar|breadcrumb|related|social|share(?!h)|toolbar|footer")
_CONTENT_NAME = re.compile(r"\b(?:site|main|page)?content(?:area)?\b")
_TOPIC = re.compile(r"(?<!\S)(?:tag|category)-\S+")  # WordPress makes a class of each that a post has
_SECTION = re.compile(r"\b(?:section|(?:ref)?sect\d|chapter|refentry|footnotes?|admonition|topic|viewcode)\b")
_NOT_LETTERS = re.compile(r"[^a-z ]+")
_LONGEST_NAME = 30


def role_of(tag: str, attributes: dict[str, str | None]) -> Role | None:
    classes, name = attributes.get("class") or "", attributes.get("id") or ""
    # A section's id is made from its heading, which may well be "Navigation".
    if name and tag != "section" and not _SECTION.search(classes):
        classes = f"{name} {classes}"
    return _role_of(tag, (attributes.get("role") or "")[:20], classes[:200])


@lru_cache(maxsize=8192)
def _role_of(tag: str, aria: str, names: str) -> Role | None:
    declared = _OF_ARIA.get(aria.lower()) or OF_TAG.get(tag)
    if declared == "main":
        return declared
    names = _NOT_LETTERS.sub("", (_TOPIC.sub("", names) if "type-" in names else names).lower())
    matches = (_NAME.fullmatch(name) for name in names.split() if len(name) <= _LONGEST_NAME)
    named = {match.lastgroup for match in matches if match}
    role = next((role for role in _TELLING if role in named), None)
    if role == "aside" and _CONTENT_NAME.search(names) and "sidebar" not in names.split():
        role = None  # "content right-sidebar" names a layout
    if role == "contents" or (role == "nav" and declared == "aside"):
        return role
    return declared or role or ("menu" if _LOOSE_NAME.search(names) else None)
