"""The `knn-lab` command."""

import argparse
import ipaddress
import os
import socket
from pathlib import Path

CLASSROOM_URL = "KNN_LAB_CLASSROOM_URL"
_PACKAGE = Path(__file__).parents[1]
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vbox", "vmnet", "vmware", "virtualbox", "utun", "tun", "wg", "bridge")


def main() -> None:
    parser = argparse.ArgumentParser(
        "knn-lab", description="Start KNN Lab.", epilog="Other options go to `streamlit run`.", allow_abbrev=False
    )
    parser.add_argument("--classroom", action="store_true", help="serve the local network, and show a QR code")
    parser.add_argument("--address", help="with --classroom: this machine's IPv4 address, if the guess is wrong")
    parser.add_argument("--port", "--server.port", type=int, help="default: 8501")
    arguments, options = parser.parse_known_args()
    if arguments.address and not arguments.classroom:
        parser.error("--address goes with --classroom")
    if arguments.classroom:
        address, port = arguments.address or local_address(), arguments.port or 8501
        if address is None:
            parser.error("this machine seems to be on no local network; join one, or give --address")
        _announce(f"http://{address}:{port}")
        options += ["--server.address", address, "--server.port", str(port)]
    elif arguments.port:
        options += ["--server.port", str(arguments.port)]

    from streamlit.web import cli

    script = _PACKAGE / "installed" / "app.py"
    cli.main(["run", str(script if script.exists() else _PACKAGE.parent / "app.py"), *options], "streamlit")


def local_address() -> str | None:
    """This machine's private IPv4 address, on a real adapter if there is one. No packet is sent to find it."""
    import psutil

    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
        if (ip := ipaddress.ip_address(entry.address)).is_private and not ip.is_loopback and not ip.is_link_local
    ]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _announce(url: str) -> None:
    import segno

    os.environ[CLASSROOM_URL] = url
    print(f"\nClassroom mode: anyone on this network can open {url}\nEach visitor gets a lab of their own.\n")
    segno.make_qr(url).terminal(border=2)
    print(flush=True)
