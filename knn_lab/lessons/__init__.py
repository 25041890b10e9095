"""The built-in lessons. Each TOML file here is one, and they are numbered in the order of their names.

Saved work refers to a built-in lesson by its lasting name, and holds any other whole.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from knn_lab.lessons.toml_form import lesson_of
from knn_lab.scene.lesson import Lesson, Page


@cache
def files() -> dict[str, dict[str, Any]]:
    """By each lesson's lasting name, which is its file's name without the number."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.lstrip("0123456789-"): tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


def titles() -> dict[str, str]:
    return {name: file["title"] for name, file in files().items()}


def numbered_titles() -> dict[str, str]:
    return {name: f"{number_of(name)} · {title}" for name, title in titles().items()}


def number_of(name: str) -> int:
    return list(files()).index(name) + 1


def name_of(number_or_name: str) -> str:
    names = {str(number): name for number, name in enumerate(files(), start=1)}
    return names.get(number_or_name.lstrip("0"), number_or_name)


@cache
def built_in(name: str) -> Lesson:
    if name not in files():
        raise ValueError(
            f"There is no such lesson: the built-in ones are numbered 1 to {len(files())}. Look under Lessons."
        )
    return lesson_of(files()[name])


def whole(lesson: str | Lesson) -> Lesson:
    return built_in(lesson) if isinstance(lesson, str) else lesson


def page_of(lesson: str | Lesson, number: int) -> Page:
    pages = whole(lesson).pages
    if number >= len(pages):
        raise ValueError(f"That lesson has no step {number + 1}.")
    return pages[number]


def neighbour_of(lesson: str | Lesson, by: int) -> str | None:
    """The built-in lesson after or before a built-in one."""
    if isinstance(lesson, Lesson):
        return None
    return dict(enumerate(files(), start=1)).get(number_of(lesson) + by)
