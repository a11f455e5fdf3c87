"""This machine's own addresses, in the order in which a neighbour is likely to reach them."""

import ipaddress
import socket
from typing import NamedTuple

_VIRTUAL_MACHINES = ("docker", "br-", "virbr", "veth", "bridge", "vmnet", "vboxnet", "vnic")
_CONTAINERS = ("lxcbr", "lxdbr", "incusbr", "podman", "cni", "flannel", "cali")
_TUNNELS = ("tun", "tap", "utun", "wg", "ppp", "ipsec", "tailscale", "zt", "cscotun", "gpd")
_VIRTUAL = (*_VIRTUAL_MACHINES, *_CONTAINERS, *_TUNNELS)
_ANYWHERE_ELSE = ("192.0.2.1", 9)
"""This address is set aside for examples, so only the default route leads to it."""


class _Candidate(NamedTuple):
    """The fields are in the order by which addresses are sorted, and False comes first."""

    is_virtual: bool
    is_off_route: bool
    address: str


def own_addresses() -> list[str]:
    """List the IPv4 addresses that other machines may reach, the likeliest first.

    A real network card comes before a VPN's, a container's or a virtual machine's interface, even
    when a VPN has taken the default route. Among equals, the default route decides.
    """
    import psutil

    stats = psutil.net_if_stats()
    routed = _default_route_address()
    found = []
    for name, entries in psutil.net_if_addrs().items():
        if name not in stats or not stats[name].isup:
            continue
        flags = stats[name].flags.split(",")
        if "loopback" in flags:  # WSL gives it 10.255.255.254 too.
            continue
        for entry in entries:
            if entry.family != socket.AF_INET or ipaddress.ip_address(entry.address).is_link_local:
                continue
            has_no_neighbours = "pointopoint" in flags or entry.netmask == "255.255.255.255"
            is_virtual = has_no_neighbours or name.startswith(_VIRTUAL)
            is_off_route = entry.address != routed
            found.append(_Candidate(is_virtual, is_off_route, entry.address))
    return [candidate.address for candidate in sorted(found)]


def _default_route_address() -> str | None:
    """Find our address on the default route. Connecting a UDP socket sends nothing."""
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect(_ANYWHERE_ELSE)
            return str(probe.getsockname()[0])
    except OSError:
        return None
