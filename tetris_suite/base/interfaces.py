"""This machine's own addresses, in the order in which a neighbour is likely to reach them."""

import ipaddress
import socket

_VIRTUAL_MACHINES = ("docker", "br-", "virbr", "veth", "bridge", "vmnet", "vboxnet", "vnic")
_CONTAINERS = ("lxcbr", "lxdbr", "incusbr", "podman", "cni", "flannel", "cali")
_TUNNELS = ("tun", "tap", "utun", "wg", "ppp", "ipsec", "tailscale", "zt", "cscotun", "gpd")
_VIRTUAL = (*_VIRTUAL_MACHINES, *_CONTAINERS, *_TUNNELS)
_ANYWHERE_ELSE = ("192.0.2.1", 9)
"""An address that is set aside for examples, so only the default route leads to it."""


def own_addresses() -> list[str]:
    """List the IPv4 addresses that other machines may reach, the likeliest first.

    A real network card comes before a VPN's, a container's or a virtual machine's interface, even
    when a VPN has taken the default route. Among equals, the default route decides.
    """
    import psutil

    stats, routed = psutil.net_if_stats(), _default_route_address()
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
            found.append((is_virtual, entry.address != routed, entry.address))
    return [address for *_, address in sorted(found)]


def _default_route_address() -> str | None:
    """Ask the routing table. Connecting a UDP socket sends nothing."""
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect(_ANYWHERE_ELSE)
            return str(probe.getsockname()[0])
    except OSError:
        return None
