"""The two forms of a URL: the one that a browser would fetch, and the key that tells whether it was seen."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ada_url import URL, join_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

_WEB = ("http://", "https://")
_USERINFO = re.compile(r"^(https?://)[^/]*@")
_ALREADY_CANONICAL = re.compile(r"https?://[^/]+/[\w/.~-]*", re.ASCII)
_SESSION_ID = r"sess(?:ion)?[_-]?id"
_SESSION_NAMES = rf"(?:j|php|asp|z){_SESSION_ID}|aspsessionid\w+|cfid|cftoken|oscsid|zenid"
_TRACKING_NAMES = r"utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)"
# These names also number stories and conference sessions, so they go only with a value that looks random.
_TOKEN = r"(?:sid|sess|session)=(?:(?=[a-z]*\d)(?=\d*[a-z])[0-9a-z]{8,}|[0-9a-f-]{24,})$"
_NOISE_PARAMETER = re.compile(
    rf"(?:{_SESSION_NAMES}|{_TRACKING_NAMES})=|{_SESSION_ID}=(?!\d{{1,7}}$)|{_TOKEN}", re.IGNORECASE
)
_PATH_SESSION = re.compile(rf";(?:{_SESSION_NAMES}|{_SESSION_ID}|sid)=[^/;]*", re.IGNORECASE)


def resolve(href: str, base: str | None = None) -> str | None:
    """Where a browser would go, less fragment and credentials. None unless it is a valid web address."""
    try:
        url = join_url(base, href) if base else URL(href).href
    except ValueError:
        return None
    if not url.startswith(_WEB):
        return None
    url = url.partition("#")[0]
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def typed_url(text: str) -> str | None:
    """The URL that a person means by `text`, which may lack its scheme."""
    text = text.strip()
    if "://" in text:
        return resolve(text)
    url = resolve(f"http://{text}")
    if url is None:
        return None
    name, port = split_host(host_of(url))
    is_local = "." not in name or is_address(name) or port not in (80, 443)
    return url if is_local and port != 443 else resolve(f"https://{text}")


def key_of(url: str) -> str:
    """The form in which two spellings of a resolved URL are equal. It is not safe to fetch."""
    if _ALREADY_CANONICAL.fullmatch(url):
        return url
    from w3lib.url import canonicalize_url

    path, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part and not _NOISE_PARAMETER.match(part))
    url = f"{_PATH_SESSION.sub('', path)}?{kept}"
    try:
        return canonicalize_url(url)
    except ValueError:  # browsers accept some host names that Python's parser refuses
        return url.removesuffix("?")


def site_of(url: str) -> str:
    """The name, and the port unless it is the scheme's own: the same for http and https."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    """The scheme and the site."""
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    """The path and the query."""
    return url[url.index("/", 8) :]


def host_of(url: str) -> str:
    """The unit of politeness, as `name:port`."""
    site = site_of(url)
    if ":" in site and not site.endswith("]"):
        return site
    return f"{site}:443" if url.startswith("https") else f"{site}:80"


def split_host(host: str) -> tuple[str, int]:
    name, _, port = host.rpartition(":")
    return name.strip("[]"), int(port)


def is_address(name: str) -> bool:
    """Whether the name in a resolved URL is an IP address. No other name there ends in a number."""
    return ":" in name or name.rpartition(".")[2].isdigit()


@lru_cache(maxsize=65536)
def domain_of(host: str) -> str:
    """The registrable domain; failing that, the whole address or name."""
    name = split_host(host)[0].removesuffix(".")
    if is_address(name):
        return name
    parts = public_suffixes()(name)
    if parts.suffix:
        return parts.top_domain_under_public_suffix or name
    return ".".join(name.split(".")[-2:])  # an unlisted ending, as on intranets, is a suffix of one label


@cache
def public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list only: no request, and no cache file.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
