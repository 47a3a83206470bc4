"""Which IP addresses the open web may lead the crawler to."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

# IPv6 ranges whose last 32 bits are the IPv4 address that is reached: compatible, mapped, translated, NAT64.
_WRAPPERS = [IPv6Network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


@lru_cache(maxsize=16384)
def is_private(address: str) -> bool:
    """Anything but public unicast: loopback, private, link-local, shared, reserved or multicast."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in wrapper for wrapper in _WRAPPERS):
            return is_private(str(IPv4Address(ip.packed[-4:])))
        if ip.sixtofour:
            return is_private(str(ip.sixtofour))
        return ip not in _GLOBAL_UNICAST or not ip.is_global
    return not ip.is_global or ip.is_multicast or ip in _PROTOCOL_ASSIGNMENTS


class Intranet:
    """The names, each with its subdomains, and the networks that the user lets be private."""

    def __init__(self, items: Iterable[str]) -> None:
        self._names = tuple(f".{item.strip().lower()}" for item in items)
        self._networks = []
        for name in self._names:
            with suppress(ValueError):
                self._networks.append(ip_network(name[1:], strict=False))

    def holds(self, name: str, address: str) -> bool:
        return f".{name}".endswith(self._names) or any(ip_address(address) in net for net in self._networks)
