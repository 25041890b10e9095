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
    elif sys.argv[1:2] == ["worksheet"]:
        _write_worksheets(sys.argv[2:])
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


def _write_worksheets(words: list[str]) -> None:
    parser = argparse.ArgumentParser("knn-lab worksheet", description="Write exam questions and their keys.")
    parser.add_argument("folder", type=Path, help="where to put the folders questions and keys")
    parser.add_argument("--variants", type=int, metavar="N", help="a different question for each of N students")
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same variants; default: 1")
    parser.add_argument("--scene", type=Path, metavar="FILE", help="ask this scene, or with --variants ones like it")
    arguments = parser.parse_args(words)

    from knn_lab.handouts.worksheet import files, question, variants
    from knn_lab.visitor.files import read

    folder, count, seed, path = arguments.folder, arguments.variants, arguments.seed, arguments.scene
    try:
        scene = read(path.name, path.read_bytes()).scene if path else None
        if scene and count is None:
            made = files.files_of([question.question_of(scene)])
        else:
            pattern = variants.pattern_of(scene) if scene else variants.CLASSIC
            made = files.files_of(variants.variants(pattern, 1 if count is None else count, seed), seed)
        files.write(folder, made)
    except (ValueError, OSError) as error:
        sys.exit(f"knn-lab worksheet: {error}")
    print(f"To print or hand out: {folder / 'questions'}\nTo keep: {folder / 'keys'}")


def _serve() -> None:
    more = "Other options go to `streamlit run`. See also `knn-lab site --help` and `knn-lab worksheet --help`."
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
