"""The `knn-lab` command."""

import argparse
import os
from ipaddress import IPv4Address
from pathlib import Path

from knn_lab.ui import network

CLASSROOM_ADDRESS = "KNN_LAB_CLASSROOM_ADDRESS"
_PACKAGE = Path(__file__).parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(
        "knn-lab", description="Start KNN Lab.", epilog="Other options go to `streamlit run`.", allow_abbrev=False
    )
    parser.add_argument("--classroom", action="store_true", help="serve the local network, and show a QR code")
    parser.add_argument(
        "--address", type=IPv4Address, help="with --classroom: this computer's IPv4 address, if the guess is wrong"
    )
    parser.add_argument("--port", "--server.port", type=int, help="default: 8501")
    arguments, options = parser.parse_known_args()
    if arguments.address and not arguments.classroom:
        parser.error("--address goes with --classroom")
    if arguments.classroom:
        try:
            address = network.classroom_address(arguments.address)
        except ValueError as error:
            parser.error(str(error))
        os.environ[CLASSROOM_ADDRESS] = str(address)
        if not address.is_loopback:
            # The browser keeps work by address, so the lecturer must still be able to come in through loopback.
            options += ["--server.address", "0.0.0.0"]
    if arguments.port:
        options += ["--server.port", str(arguments.port)]

    from streamlit.web import cli

    script = _PACKAGE / "installed" / "app.py"
    cli.main(["run", str(script if script.exists() else _PACKAGE.parent / "app.py"), *options], "streamlit")
