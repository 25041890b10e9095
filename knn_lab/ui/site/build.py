"""`knn-lab site`: writing a folder that any static host can serve."""

import hashlib
import json
import re
import shutil
import sysconfig
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from knn_lab import lessons
from knn_lab.data.bundled import BUNDLED
from knn_lab.figures.style import Screen
from knn_lab.scene import edits, saved
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.work import Work
from knn_lab.ui.site import downloads, host, runtime
from knn_lab.ui.site.downloads import PINS
from knn_lab.views import picture
from knn_lab.visitor import files
from knn_lab.visitor.banner import banner
from knn_lab.visitor.channel import encoded
from knn_lab.visitor.lab import Lab, Setup
from knn_lab.visitor.panel import Panel

STATIC = Path(__file__).with_name("static")
MARK = ".knn-lab-site"
ASSETS = re.compile(r"lab-[0-9a-f]{12}")
SHAPES = (0.8, 1.0, 1.15, 1.4)  # of the map, as width over height, for which a first picture is drawn
FONTS = ("latin-wght-normal", "latin-wght-italic")


def build(folder: Path, lesson_files: Sequence[Path], scene_file: Path | None, say: Callable[[str], None]) -> None:
    """Raises ValueError or OSError, in words for the user. The folder is touched only once all else has worked."""
    _check(folder)
    own = _lessons(lesson_files)
    opening = _read(scene_file) if scene_file else Work(edits.opening_scene())
    if isinstance(opening.lesson, Lesson):
        raise ValueError(f"{scene_file} holds a lesson. For that, use --lesson.")
    scene = opening.scene
    if any(one.data.is_private for one in [scene, *(one for lesson in own.values() for one in lesson.scenes)]):
        say("Note: the site will hold data that you uploaded, and anyone who can open it can read that.")
    for name in ("npm", "node"):
        downloads.tool(name)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        say("[1/4] Fetching Pyodide, Plotly and the font with npm")
        pyodide, plotly, font = (downloads.from_npm(package, scratch) for package in PINS["npm"])
        say("[2/4] Fetching NumPy and the other libraries with pip")
        downloads.from_pip(packages := scratch / "packages", scratch)
        notices = _notices(packages, plotly, font)
        say("[3/4] Compiling Python for the browser")
        forms = {name: saved.write(Work(lesson.pages[0].scene, lesson)) for name, lesson in own.items()}
        course = host.Course(saved.write(Work(scene)), forms)
        downloads.write(packages / "knn_site" / "course.json", msgspec.json.encode(course))
        assets = runtime.files(pyodide, packages, scratch) | _page_files(plotly, font)
        sizes = {name: len(content) for name, content in assets.items() if name.endswith(".bin")}
        settings = {"lock": runtime.lock(pyodide), "sizes": sizes, "shapes": SHAPES}
    say("[4/4] Drawing the first pictures")
    starts: list[str | Lesson | None] = [None, *lessons.titles(), *own.values()]
    pictures: dict[str, bytes] = {}
    for number, lesson in enumerate(starts):
        pictures |= _first_pictures(Setup(scene, own), lesson, number)
    numbers = {str(number): number for number in range(1, len(lessons.titles()) + 1)}
    settings["lessons"] = numbers | {name: number for number, name in enumerate([*lessons.titles(), *own], start=1)}
    assets["settings.js"] = f"export const SETTINGS = {json.dumps(settings)};\n".encode()
    _write(folder, assets, pictures, notices)
    say(f"Done. To try it: python -m http.server --bind 127.0.0.1 --directory {folder}")
    for name, lesson in own.items():
        say(f"  ?lesson={name} opens “{lesson.title}”")


def _check(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and ((folder / MARK).exists() or not any(folder.iterdir()))):
        raise ValueError(f"{folder} exists, and is not a site that this command made. Name a new or an empty folder.")


def _read(path: Path) -> Work:
    try:
        work = files.read(path.name, path.read_bytes())
        host.check_size(work)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}.") from None
    return work


def _lessons(paths: Sequence[Path]) -> dict[str, Lesson]:
    """By the name that `?lesson=` gives, which comes from the file's."""
    found: dict[str, Lesson] = {}
    for path in paths:
        if not isinstance(lesson := _read(path).lesson, Lesson) or not lesson.steps:
            raise ValueError(f"{path} holds no lesson of your own. For a scene, use --scene.")
        name = re.sub(r"\W+", "-", re.sub(r"(\.knn)?\.\w+$", "", path.name.lower())).strip("-")
        if not name or name in found or lessons.name_of(name) in lessons.titles():
            raise ValueError(f"{path}: another lesson has the name “{name}” already. Rename the file.")
        found[name] = lesson
    return found


def _page_files(plotly: Path, font: Path) -> dict[str, bytes]:
    sources = [*sorted((runtime.PACKAGE / "web").iterdir()), *sorted(STATIC.iterdir())]
    return {
        **{path.name: path.read_bytes() for path in sources if path.suffix == ".js" and path.name != "offline.js"},
        "style.css": b"".join(path.read_bytes() for path in sources if path.suffix == ".css"),
        "icon.svg": (runtime.PACKAGE / "ui" / "static" / "icon.svg").read_bytes(),
        "plotly.bin": runtime.packed((plotly / "plotly-basic.min.js").read_bytes()),
        **{f"{name}.woff2": (font / "files" / f"source-sans-3-{name}.woff2").read_bytes() for name in FONTS},
    }


def _first_pictures(setup: Setup, lesson: str | Lesson | None, number: int) -> dict[str, bytes]:
    """What the page shows while Python starts."""
    lab, pictures = Lab(setup), {}
    if lesson:
        lab.start_lesson(lesson)
    rest = Panel().parts(lab) | {"history": {"undo": False, "redo": False}}
    for (place, shape), theme in product(enumerate(SHAPES), ("light", "dark")):
        screen = Screen(600 * shape, 600, dark=theme == "dark")
        parts = lab.memo.finished(partial(_picture, lab, screen))
        pictures[f"first-{number}-{theme}-{place}.json"] = encoded(parts | rest).encode()
    return pictures


def _picture(lab: Lab, screen: Screen) -> dict[str, Any]:
    return picture(lab.study, screen) | banner(lab, screen)


def _notices(packages: Path, plotly: Path, font: Path) -> str:
    ours = [runtime.PACKAGE / "installed" / "LICENSE", runtime.PACKAGE.parent / "LICENSE"]
    licences = {"KNN Lab": [next(path for path in ours if path.exists())]}
    licences |= {"Plotly.js": [plotly / "LICENSE"], "Source Sans 3": [font / "LICENSE"]}
    for wheel in sorted(packages.glob("*.dist-info")):
        licences[wheel.stem] = sorted(
            path for path in wheel.rglob("*") if re.match("LICEN|COPY", path.name) and path.is_file()
        )
        if not licences[wheel.stem]:  # Then its description names the licence and the author.
            licences[wheel.stem] = [wheel / "METADATA"]
    licences["Python"] = list(Path(sysconfig.get_path("stdlib")).glob("LICENSE.txt"))
    credits = "\n".join(f"{entry.title}: {entry.credit}" for entry in BUNDLED.values())
    sections = {"Data": credits, "Pyodide and Python": (STATIC / "runtime.txt").read_text(encoding="utf-8")}
    sections |= {
        name: "\n".join(path.read_text("utf-8", "replace") for path in paths) for name, paths in licences.items()
    }
    return "".join(f"{name}\n{'=' * len(name)}\n\n{text.strip()}\n\n\n" for name, text in sections.items() if text)


def _write(folder: Path, assets: dict[str, bytes], pictures: dict[str, bytes], notices: str) -> None:
    """The assets' folder is named by its content, so that no cache can mix two builds. Other files are left alone."""
    pages = {name: (STATIC / name).read_text(encoding="utf-8") for name in ("index.html", "offline.js")}
    digest = hashlib.sha256(b"".join([*assets.values(), *pictures.values(), json.dumps(pages).encode()]))
    name = f"lab-{digest.hexdigest()[:12]}"
    downloads.write(folder / MARK, b"knn-lab site made this folder, and may rebuild it.\n")
    for file, content in (assets | pictures).items():
        downloads.write(folder / name / file, content)
    scripts = [file for file in assets if file.endswith(".js") and file not in ("worker.js", "pyodide.js")]
    preloads = "\n".join(f'<link rel="modulepreload" href="{name}/{file}">' for file in scripts)
    kept = json.dumps(["./", *(f"{name}/{file}" for file in assets)])
    downloads.write(folder / "licences.txt", notices.encode("utf-8-sig"))  # Few hosts name a text file's encoding.
    downloads.write(
        folder / "index.html", Template(pages["index.html"]).substitute(assets=name, preloads=preloads).encode()
    )
    downloads.write(
        folder / "offline.js", f'const [BUILD, FILES] = ["{name}", {kept}];\n{pages["offline.js"]}'.encode()
    )
    for old in folder.iterdir():
        if ASSETS.fullmatch(old.name) and old.name != name:
            shutil.rmtree(old)
