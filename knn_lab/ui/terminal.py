"""What the terminal says when the lab starts."""

from ipaddress import IPv4Address

import segno

from knn_lab.ui import network

# Two spaces on a fixed white or black. segno's own drawing uses the terminal's colours, so a light theme inverts it.
_WHITE, _BLACK, _RESET = "\033[48;5;231m  ", "\033[48;5;16m  ", "\033[0m"


def announce_classroom(url: str, address: IPv4Address) -> None:
    print(f"\nClassroom mode: anyone on this network can open {url}\nEach visitor gets a lab of their own.")
    if address.is_global:
        print("This address is public: unless a firewall is in the way, anyone on the internet can open it too.")
    for other, adapter in network.own_addresses().items():
        if other != address and network.is_on_a_network(other):
            print(f"If the class is on the network of {adapter}, add --address {other}")
    print(f"\n{qr_code(url)}\n", flush=True)


def qr_code(url: str) -> str:
    rows = segno.make_qr(url).matrix_iter(border=2)
    return "\n".join("".join(_BLACK if is_dark else _WHITE for is_dark in row) + _RESET for row in rows)
