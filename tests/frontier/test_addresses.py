"""The pure function alone: nothing here makes a connection."""

import pytest

from webmine.frontier.addresses import Intranet, is_private

PRIVATE = (
    "127.0.0.1 127.255.0.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 "
    "255.255.255.255 192.0.0.192 ::1 :: fe80::1 fd00:ec2::254 fec0::1 ff02::1 ::ffff:10.0.0.1 "
    "64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1::"
)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_these_are_private(address):
    assert is_private(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
)
def test_these_are_public(address):
    assert not is_private(address)


def test_an_intranet_is_names_with_their_subdomains_and_networks():
    intranet = Intranet(["Corp.example", "10.1.0.0/16"])
    assert intranet.holds("wiki.corp.example", "192.168.0.1")
    assert intranet.holds("other.example", "10.1.2.3")
    assert not intranet.holds("notcorp.example", "10.2.0.1")
    assert not Intranet([]).holds("corp.example", "10.1.2.3")
