"""Which URLs belong to the crawl. Each seed has its own rule, and a URL needs only one of them."""

import re
from collections.abc import Iterable, Mapping
from typing import Self

from msgspec import Struct, json, structs

from webmine.errors import WebmineError
from webmine.urls import domain_of, host_of, is_address, key_of, path_of, resolve, site_of, split_host

REACHES = ("host", "prefix", "domain", "web")


class Rule(Struct, frozen=True, omit_defaults=True):
    reach: str = "host"
    allow: str = ""
    deny: str = ""
    depth: int | None = None
    named: bool = True  # by the user, who thereby lets it be a private address
    moved_from: str = ""  # the seed that redirected here

    def check(self) -> None:
        if self.reach not in REACHES:
            raise WebmineError(f"There is no scope {self.reach!r}. Choose one of {', '.join(REACHES)}.")
        check_pattern("allow", self.allow)
        check_pattern("deny", self.deny)

    def refusal(self, url: str, depth: int, is_seed: bool) -> str:
        if self.deny and re.search(self.deny, url):
            return f"It matches the deny pattern {self.deny}."
        if self.allow and not is_seed and not re.search(self.allow, url):
            return f"It does not match the allow pattern {self.allow}."
        if self.depth is not None and depth > self.depth:
            return f"It is at depth {depth}, past the depth limit of {self.depth}."
        return ""


def check_pattern(name: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise WebmineError(
            f"The {name} pattern {pattern} is not a regular expression ({error}). Write `.*` for any text."
        ) from None


def is_regex(pattern: str) -> bool:
    """URLs are full of `?`, `.`, `+` and `(`, so those alone do not make a regular expression."""
    return bool(re.search(r"[*\\^$|\[]|\.\+", pattern))


def matches(pattern: str, url: str) -> bool:
    """A whole URL means that page and what lies below it; other plain text may be anywhere in the URL."""
    if is_regex(pattern) and re.search(pattern, url):
        return True
    if whole := resolve(pattern):
        key, wanted = key_of(url), key_of(whole)
        return key == wanted or key.startswith((f"{wanted.removesuffix('/')}/", f"{wanted}?"))
    return pattern in url


class _Stored(Struct):
    seeds: dict[str, Rule] = {}
    forgotten: list[str] = []


class Scope:
    """Seeds are added in place, at their own cost. Any other change gives a new scope."""

    def __init__(self, seeds: Mapping[str, Rule], forgotten: list[str]) -> None:
        self.seeds: dict[str, Rule] = {}
        self.forgotten = forgotten
        self.limits_depth = False
        # By reach, place and prefix, the distinct filters. No look-up grows with the number of seeds.
        self._areas: dict[str, dict[str, dict[str, tuple[Rule, ...]]]] = {}
        self._prefix_lengths: set[int] = set()
        self._named: set[str] = set()  # sites
        self.add(seeds)

    def add(self, seeds: Mapping[str, Rule]) -> None:
        """A seed that is here already keeps its filters."""
        for seed, rule in seeds.items():
            if rule.named:
                self._named.add(site_of(seed))
            if old := self.seeds.get(seed):
                self.seeds[seed] = structs.replace(old, named=old.named or rule.named)
                continue
            self.seeds[seed] = rule
            self.limits_depth |= rule.depth is not None
            reach, place, prefix = _area(seed, rule.reach)
            prefixes = self._areas.setdefault(reach, {}).setdefault(place, {})
            filters = structs.replace(rule, named=True, moved_from="") if rule.moved_from else rule
            if filters not in prefixes.setdefault(prefix, ()):
                prefixes[prefix] += (filters,)
            self._prefix_lengths.add(len(prefix))

    @classmethod
    def decode(cls, stored: bytes | None) -> Self:
        fields = json.decode(stored or b"{}", type=_Stored)
        return cls(fields.seeds, fields.forgotten)

    def encode(self) -> bytes:
        return json.encode(_Stored(self.seeds, self.forgotten))

    def refusal(self, url: str, depth: int, *, filtered: bool = True) -> str:
        """Why the URL is left out, or "" if it is in. Sitemaps and feeds are not `filtered` as pages are."""
        if self.forgotten and (forgotten := self.forgets(url)):
            return forgotten
        refusal = "It is outside the crawl's scope."
        for reach, places in self._areas.items():
            if not (prefixes := places.get(_place(url, reach))):
                continue
            for prefix in self._prefixes_of(url) if filtered and reach == "prefix" else prefixes:
                for rule in prefixes.get(prefix, ()):
                    if filtered:
                        refusal = rule.refusal(url, depth, url in self.seeds)
                    else:
                        refusal = "" if rule.depth is None else "Sitemaps are not read under a depth limit."
                    if not refusal:
                        return ""
        return refusal

    def _prefixes_of(self, url: str) -> list[str]:
        path = f"{path_of(url)}/"
        return [path[:length] for length in self._prefix_lengths]

    def forgets(self, url: str) -> str:
        pattern = next((pattern for pattern in self.forgotten if matches(pattern, url)), None)
        return f"It was removed by `webmine forget {pattern}`." if pattern else ""

    def names(self, host: str) -> bool:
        name, _, port = host.rpartition(":")
        return host in self._named or (port in ("80", "443") and name in self._named)

    def with_seeds(self, seeds: Iterable[str], rule: Rule) -> "Scope":
        """The rule replaces that of any earlier seed for the same area, and of wherever the seed led."""
        new = dict.fromkeys(seeds, rule)
        areas = {_area(seed, rule.reach) for seed in new}
        kept = {
            seed: structs.replace(rule, named=old.named, moved_from=old.moved_from)
            if old.moved_from in new or _area(seed, old.reach) in areas
            else old
            for seed, old in self.seeds.items()
        }
        return Scope(kept | new, self.forgotten)

    def with_filters(self, **changes: object) -> "Scope":
        return Scope(
            {seed: structs.replace(rule, **changes) for seed, rule in self.seeds.items()}, self.forgotten
        )

    def covers_move(self, seed: str, target: str) -> bool:
        """Whether following this seed's redirect leaves the scope as it is."""
        lacks_leave = self.rule_after_move(seed, target).named and not self.names(host_of(target))
        return not (self.refusal(target, 0) or lacks_leave)

    def rule_after_move(self, seed: str, target: str) -> Rule:
        """A seed's rule goes where the seed leads. Its leave to be private goes only to the same site."""
        rule = self.seeds[seed]
        return structs.replace(rule, named=rule.named and is_same_site(seed, target), moved_from=seed)


def _place(url: str, reach: str) -> str:
    return "" if reach == "web" else domain_of(host_of(url)) if reach == "domain" else site_of(url)


def _area(seed: str, reach: str) -> tuple[str, str, str]:
    prefix = ""
    if reach == "prefix":
        folder, _, last = path_of(seed).partition("?")[0].rpartition("/")
        prefix = f"{folder}/" if not last or re.search(r"\.[a-zA-Z]\w{1,4}$", last) else f"{folder}/{last}/"
    return reach, _place(seed, reach), prefix


def is_same_site(url: str, target: str) -> bool:
    """The https or www form of a site; or, where the machine itself was named, another of its ports."""
    (name, port), (new_name, new_port) = split_host(host_of(url)), split_host(host_of(target))
    may_move = (
        (url.startswith("http:") and target.startswith("https:")) or is_address(name) or name == "localhost"
    )
    return name.removeprefix("www.") == new_name.removeprefix("www.") and (port == new_port or may_move)
