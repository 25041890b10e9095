"""The lab's host in a browser's worker. worker.js calls the methods of one `Site`."""

from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from knn_lab.core import clock
from knn_lab.data.bundled import BUNDLED, Loaded
from knn_lab.scene import saved
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.work import Work
from knn_lab.visitor import files, sharing
from knn_lab.visitor.channel import Batch, Channel, encoded
from knn_lab.visitor.controls import CONTROLS
from knn_lab.visitor.lab import Lab, Setup

MAX_POINTS = 20_000
MAX_VALUES = 2_000_000
MAX_FILE_BYTES = 30_000_000


class Course(Struct):
    """What a lecturer has put in the site, as saved forms."""

    scene: str
    lessons: dict[str, str]


def check_size(work: Work) -> None:
    for scene in work.scenes:
        points, features = scene.data.X.shape
        if points > MAX_POINTS or points * (features + scene.noise_features) > MAX_VALUES:
            raise ValueError(
                f"A site takes up to {MAX_POINTS:,} points and {MAX_VALUES // 10**6} million values. "
                "More needs the full lab."
            )


def _loaded(path: Path) -> Loaded:
    found = msgspec.json.decode(path.read_bytes())
    return Loaded(**found | {name: found[name] and np.array(found[name]) for name in ("X", "y", "rows")})


class Site:
    def __init__(self, folder: str, is_embedded: bool) -> None:
        """The folder holds the course, and the bundled data as the build read it."""
        clock.now = lambda: (
            perf_counter() / 2
        )  # Work is slower here and holds nobody else up, so deadlines are doubled.
        for name, entry in BUNDLED.items():
            BUNDLED[name] = entry._replace(load=partial(_loaded, Path(folder, f"{name}.json")))
        sizes = CONTROLS["size"].options
        assert isinstance(sizes, dict)
        for size in [size for size in sizes if size > MAX_POINTS]:
            del sizes[size]
        course = msgspec.json.decode(Path(folder, "course.json").read_bytes(), type=Course)
        own = {name: saved.read(form).lesson for name, form in course.lessons.items()}
        lessons = {name: lesson for name, lesson in own.items() if isinstance(lesson, Lesson)}
        self.lab = Lab(Setup(saved.read(course.scene).scene, lessons, check_size, runs_on=not is_embedded))
        self.channel = Channel(self.lab)
        self.session = self.channel.session
        self._sent = 0

    def answer(self, message: str) -> str | None:
        self.channel.receive(msgspec.json.decode(message, type=Batch))
        return self.frame()

    def frame(self) -> str | None:
        if (frame := self.channel.frame(self._sent)) is None:
            return None
        self._sent = frame["serial"]
        return encoded(frame)

    def share(self, address: str, from_the_start: bool) -> str:
        shared = sharing.shared(self.lab, from_the_start)
        link = sharing.link(address, shared, self.lab.setup.lessons)
        found = {"kind": sharing.kind_of(shared), "is_private": sharing.is_private(shared), "link": link}
        return encoded(
            found
            | {
                "name": sharing.file_name(shared),
                "snippet": link and sharing.snippet(link),
                "file": saved.write(shared),
            }
        )

    def open_file(self, name: str, content: Any) -> str | None:
        """`content` is JavaScript's array of bytes, cut off just past the limit."""
        with self.lab.attempt():
            if content.length > MAX_FILE_BYTES:
                raise ValueError(f"A site opens files of up to {MAX_FILE_BYTES // 10**6} MB. More needs the full lab.")
            if not name.lower().endswith(files.ENDINGS):
                raise ValueError("A site opens scene and lesson files. Reading a table needs the full lab.")
            self.lab.open(files.read(name, content.to_bytes()))
        return self.frame()
