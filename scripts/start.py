"""Set up a virtual environment in .venv, then run the lab, or with `test` the tests. Other arguments are passed on."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Does nothing once these requirements are in place, so that a lecture needs no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", requirements))
    stamp = ENVIRONMENT / f"installed-{requirements.replace('/', '-')}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up .venv, which takes a minute or two the first time.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], cwd=ROOT):
        sys.exit("The packages could not be installed: see pip's message above.")
    stamp.write_bytes(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("KNN Lab needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        install("tests/requirements.txt")
        return subprocess.call([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT)
    install("requirements.txt")
    return subprocess.call([PYTHON, "-c", "from knn_lab.ui.command import main; main()", *sys.argv[1:]], cwd=ROOT)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
