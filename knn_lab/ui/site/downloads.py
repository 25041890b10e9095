"""Fetching the pinned files through pip and npm, which bring the user's own mirrors, proxies and caches."""

import base64
import hashlib
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.util import find_spec
from pathlib import Path

PINS = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))
_NETWORK = "The first build needs the network, to fetch about 15 MB."


def tool(name: str) -> str:
    if not (path := shutil.which(name)):
        raise ValueError(f"Building a site needs Node.js with npm, and `{name}` was not found. Get it from nodejs.org.")
    return path


def run(command: list[str], folder: Path, failure: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        said = "\n".join(f"  {line[:300]}" for line in done.stderr.strip().splitlines()[-8:])
        raise ValueError(f"{failure} It said:\n{said}")


def from_npm(package: str, scratch: Path) -> Path:
    """The folder that it is unpacked in. None of its scripts is run."""
    folder = scratch / package.rpartition("@")[0].rpartition("/")[2]
    folder.mkdir()
    command = [tool("npm"), "pack", package, "--prefer-offline", "--ignore-scripts", "--fetch-retries=0"]
    run(command, folder, f"npm could not fetch {package}. {_NETWORK}")
    [archive] = folder.iterdir()
    if PINS["npm"][package] != "sha512-" + base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode():
        raise ValueError(f"What npm fetched as {package} does not have the expected hash, so it was not used.")
    with tarfile.open(archive) as files:
        for member in files:
            if content := files.extractfile(member):
                write(folder / member.name, content.read())
    return folder / "package"


def from_pip(into: Path, scratch: Path) -> None:
    if not find_spec("pip"):
        raise ValueError("Building a site needs pip, which this Python lacks. Run: python -m ensurepip")
    lines = (f"{package} --hash=sha256:{digest}\n" for package, digest in PINS["pip"].items())
    (scratch / "wheels.txt").write_text("".join(lines), encoding="utf-8")
    command = [sys.executable, "-m", "pip", "download", "-r", "wheels.txt", "--dest", "wheels", "--require-hashes"]
    command += ["--no-deps", "--only-binary", ":all:", "--retries", "1", "--disable-pip-version-check"]
    command += ["--platform", PINS["platform"], "--python-version", PINS["python"]]
    run(command, scratch, f"pip could not fetch the pinned wheels. {_NETWORK}")
    for wheel in (scratch / "wheels").iterdir():
        with zipfile.ZipFile(wheel) as files:
            files.extractall(into)


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
