"""This computer's addresses, as its own adapters report them. No packet is sent to find them."""

import socket
from ipaddress import IPv4Address

import psutil

# Adapters for containers, virtual machines and VPNs, which a class cannot reach.
_VIRTUAL_NAMES = (
    *("docker", "br-", "bridge", "veth", "lxc", "lxd", "podman", "cni"),
    *("virbr", "vbox", "virtualbox", "vmnet", "vmware"),
    *("tun", "utun", "tap", "wg", "tailscale", "zt", "zerotier"),
)
# Windows may call VirtualBox's and VMware's just "Ethernet 2", but their hardware addresses give them away.
_VIRTUAL_HARDWARE = ("0a:00:27", "00:50:56:c0")


def classroom_address(wanted: IPv4Address | None) -> IPv4Address:
    """The address to give a class: the wanted one, or else the best guess."""
    found = own_addresses()
    if wanted in found:
        return wanted
    if wanted:
        raise ValueError(f"{wanted} is not an address of this computer, which has {', '.join(map(str, found))}")
    for address in found:
        if is_on_a_network(address):
            return address
    raise ValueError("this computer seems to be on no network; join one, or give --address")


def own_addresses() -> dict[IPv4Address, str]:
    """Each IPv4 address in use, with its adapter's name. Those of real adapters come first."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    adapters = {name: entries for name, entries in psutil.net_if_addrs().items() if name in running}
    return {
        IPv4Address(entry.address): name
        for name in sorted(adapters, key=lambda name: _is_virtual(name, adapters[name]))
        for entry in adapters[name]
        if entry.family == socket.AF_INET
    }


def is_on_a_network(address: IPv4Address) -> bool:
    """An adapter gives itself a link-local address when no network has given it one."""
    return not address.is_loopback and not address.is_link_local


def _is_virtual(name: str, entries: list) -> bool:
    hardware = [entry.address.lower().replace("-", ":") for entry in entries if entry.family == psutil.AF_LINK]
    if not hardware:
        return True  # a tunnel
    return name.lower().startswith(_VIRTUAL_NAMES) or hardware[0].startswith(_VIRTUAL_HARDWARE)
