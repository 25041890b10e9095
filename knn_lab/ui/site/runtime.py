"""Python for the browser: Pyodide, the libraries and the lab, cut down, compiled and packed.

A host may neither compress nor know the type of a .wasm file. So large files are gzipped for the page to unpack.
"""

import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np

import knn_lab
from knn_lab.data.bundled import BUNDLED
from knn_lab.ui.site import downloads

PACKAGE = Path(knn_lab.__file__).parent

# What the lab never imports. The tests that open every lesson and view in a site would find a mistake here.
_UNUSED_STDLIB = """
    _markupbase.py _pydatetime.py _pydecimal.py _pyio.py _pyrepl _strptime.py _sysconfig_vars* _sysconfigdata*
    argparse.py asyncio/__main__.py asyncio/proactor_events.py asyncio/tools.py asyncio/windows* bdb.py cProfile.py
    calendar.py cmd.py code.py compileall.py concurrent/futures/process.py concurrent/interpreters configparser.py
    ctypes/macholib ctypes/util.py ctypes/wintypes.py dbm difflib.py doctest.py email/_header_value_parser.py
    email/contentmanager.py email/generator.py email/headerregistry.py email/mime email/policy.py encodings/*
    filecmp.py fileinput.py ftplib.py getpass.py gettext.py gzip.py html/parser.py http/cookie* http/server.py
    imaplib.py logging/config.py logging/handlers.py mailbox.py mimetypes.py modulefinder.py multiprocessing netrc.py
    optparse.py pdb.py pickletools.py plistlib.py poplib.py profile.py pstats.py py_compile.py pyclbr.py pydoc.py
    runpy.py shelve.py shlex.py smtplib.py socketserver.py sqlite3 stringprep.py symtable.py tabnanny.py tarfile.py
    timeit.py trace.py tracemalloc.py unittest wave.py wsgiref xml/dom xmlrpc zipapp.py zoneinfo
""".split()  # noqa: SIM905
_ENCODINGS = "__init__", "aliases", "ascii", "cp437", "latin_1", "utf_8", "utf_8_sig"
_NEEDED_ANYWAY = {*(f"{name}.py" for name in _ENCODINGS), "dollarmath"}
_UNUSED_PACKAGES = """
    **/*.a **/*.h **/*.md **/*.pxd **/*.pyi **/*.rst **/*_tests.*.so **/tests *.dist-info/RECORD *.dist-info/licenses
    contourpy*/METADATA contourpy/util knn_lab/handouts/cases.py knn_lab/handouts/homework.py
    knn_lab/handouts/plots.py knn_lab/handouts/scenes.py knn_lab/handouts/slips.py knn_lab/handouts/worksheet
    knn_lab/study/replay.py knn_lab/study/script.py knn_lab/study/takeaway.py m*/METADATA mdit_py_plugins/*/
    numpy*/METADATA numpy/_core/include numpy/_pyinstaller numpy/_utils/_pep440.py numpy/conftest.py numpy/ctypeslib
    numpy/f2py numpy/fft numpy/lib/_user_array_impl.py numpy/lib/recfunctions.py numpy/linalg/lapack_lite.*
    numpy/ma/mrecords.py numpy/ma/testutils.py numpy/polynomial numpy/random/_examples numpy/testing
""".split()  # noqa: SIM905

# Bytecode belongs to one version of Python, so Pyodide compiles its own. The step-through shows two files' source.
_COMPILER = """
import { loadPyodide } from "./pyodide/package/pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/scratch", process.cwd());
pyodide.runPython(`
from pathlib import Path
from py_compile import PycInvalidationMode, compile
for folder in "stdlib", "packages":
    for path in list(Path("/scratch", folder).rglob("*.py")):
        name = path.relative_to(Path("/scratch", folder))
        is_shown = str(name) in ("knn_lab/core/steps.py", "knn_lab/core/formulas.py")
        target = None if is_shown else str(path.with_suffix(".pyc"))
        level = 0 if name.parts[0] == "knn_lab" else 2  # The lab keeps its assertions.
        compile(str(path), target, str(name), True, level, PycInvalidationMode.UNCHECKED_HASH)
        if not is_shown:
            path.unlink()
`);
"""


def packed(content: bytes) -> bytes:
    return gzip.compress(content, 9, mtime=0)


def files(pyodide: Path, packages: Path, scratch: Path) -> dict[str, bytes]:
    """`packages` holds the unpacked wheels, and whatever else the lab is to find in its site-packages."""
    stdlib = scratch / "stdlib"
    with zipfile.ZipFile(pyodide / "python_stdlib.zip") as archive:
        archive.extractall(stdlib)
    _remove(stdlib, _UNUSED_STDLIB)
    for path in packages.glob("numpy/_core/_add_newdocs*.py"):  # They only give functions their help, slowly.
        path.write_bytes(b"")
    _add_the_lab(packages)
    _remove(packages, _UNUSED_PACKAGES)
    (scratch / "compile.mjs").write_text(_COMPILER, encoding="utf-8")
    downloads.run(
        [downloads.tool("node"), "compile.mjs"], scratch, "Node.js, which must be 18 or later, could not run Pyodide."
    )
    return {
        "pyodide.js": (pyodide / "pyodide.mjs").read_bytes(),
        "glue.bin": packed((pyodide / "pyodide.asm.mjs").read_bytes()),
        "wasm.bin": packed((pyodide / "pyodide.asm.wasm").read_bytes()),
        "stdlib.bin": packed(_zipped(stdlib)),
        "packages.bin": packed(_indexed(packages)),
    }


def lock(pyodide: Path) -> dict[str, object]:
    """Pyodide's list of packages to fetch, with none."""
    return json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}


def _remove(folder: Path, patterns: list[str]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern) if path.name not in _NEEDED_ANYWAY]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _add_the_lab(packages: Path) -> None:
    in_a_browser = [PACKAGE / "ui" / name for name in ("__init__.py", "site/__init__.py", "site/host.py")]
    for path in [*PACKAGE.rglob("*.py"), *PACKAGE.glob("lessons/*.toml")]:
        if path.relative_to(PACKAGE).parts[0] not in ("ui", "live", "installed") or path in in_a_browser:
            downloads.write(packages / path.relative_to(PACKAGE.parent), path.read_bytes())
    for name, entry in BUNDLED.items():
        loaded = {key: np.asarray(value).tolist() for key, value in entry.load()._asdict().items()}
        downloads.write(packages / "knn_site" / f"{name}.json", json.dumps(loaded, separators=(",", ":")).encode())


def _contents(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()
    }


def _zipped(folder: Path) -> bytes:
    """Not compressed, since the browser unpacks the whole sooner than Python would each file."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in _contents(folder).items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def _indexed(folder: Path) -> bytes:
    """A line of JSON with each file's name and size, and then the files. worker.js reads it."""
    contents = _contents(folder)
    return (
        json.dumps([[name, len(one)] for name, one in contents.items()]).encode() + b"\n" + b"".join(contents.values())
    )
