"""The `knn-lab` command."""

import argparse
import os
import sys
from functools import partial
from ipaddress import IPv4Address
from pathlib import Path

from knn_lab.ui import network

CLASSROOM_ADDRESS = "KNN_LAB_CLASSROOM_ADDRESS"
PUBLISHED_ADDRESS = "KNN_LAB_SITE"
_PACKAGE = Path(__file__).parents[1]


def main() -> None:
    if sys.argv[1:2] == ["site"]:
        _write_site(sys.argv[2:])
    else:
        _serve()


def _write_site(words: list[str]) -> None:
    parser = argparse.ArgumentParser("knn-lab site", description="Write the lab as a static site, for any file host.")
    parser.add_argument("folder", type=Path, help="a new or empty folder, or a site to rebuild")
    parser.add_argument(
        "--lesson", type=Path, action="append", default=[], metavar="FILE", help="add a lesson; can be repeated"
    )
    parser.add_argument("--scene", type=Path, metavar="FILE", help="the scene that the site opens with")
    arguments = parser.parse_args(words)

    from knn_lab.ui.site.build import build

    try:
        build(arguments.folder, arguments.lesson, arguments.scene, partial(print, flush=True))
    except (ValueError, OSError) as error:
        sys.exit(f"knn-lab site: {error}")


def _serve() -> None:
    more = "Other options go to `streamlit run`. For a static site, see `knn-lab site --help`."
    parser = argparse.ArgumentParser("knn-lab", description="Start KNN Lab.", epilog=more, allow_abbrev=False)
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
