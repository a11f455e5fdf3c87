"""The address in the QR code is one that a neighbour can reach."""

import socket
from types import SimpleNamespace

import psutil
import pytest

from tetris_suite.base import interfaces, sockets

LAN, DOCKER, VPN, WSL = "192.168.1.20", "172.17.0.1", "10.8.0.2", "10.255.255.254"


@pytest.fixture
def machine(monkeypatch):
    def set_up(routed, *cards):
        """Each card is a name, an address and its flags."""
        addresses = {
            name: [SimpleNamespace(family=socket.AF_INET, address=address, netmask="255.255.0.0")]
            for name, address, _ in cards
        }
        stats = {name: SimpleNamespace(isup="up" in f, flags=f) for name, _, f in cards}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
        monkeypatch.setattr(interfaces, "_default_route_address", lambda: routed)

    return set_up


@pytest.mark.parametrize(
    ("routed", "other", "expected"),
    [
        (LAN, ("docker0", DOCKER, "up"), [LAN, DOCKER]),
        (LAN, ("my-bridge", DOCKER, "up"), [LAN, DOCKER]),
        (None, ("vboxnet0", DOCKER, "up"), [LAN, DOCKER]),
        (VPN, ("tun0", VPN, "up"), [LAN, VPN]),
        (VPN, ("office", VPN, "up,pointopoint"), [LAN, VPN]),
        (None, ("lo", WSL, "up,loopback"), [LAN]),
        (None, ("eth1", "169.254.3.3", "up"), [LAN]),
        (None, ("eth1", "10.0.0.5", ""), [LAN]),
    ],
)
def test_the_real_network_comes_first(machine, routed, other, expected):
    machine(routed, other, ("wlan0", LAN, "up,broadcast"))
    assert interfaces.own_addresses() == expected


def test_the_other_addresses_are_printed(machine):
    machine(VPN, ("wg0", VPN, "up"), ("eth0", LAN, "up"))
    assert sockets.public_host("0.0.0.0") == LAN
    assert sockets.other_hosts_note("0.0.0.0")[0].endswith(f"also has: {VPN}")
    assert sockets.other_hosts_note(LAN) == []
