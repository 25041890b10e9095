"""Guided lessons. Each TOML file here is one, and they are numbered in the order of their names."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from knn_lab.data.dataset import Bundled, Dataset, build
from knn_lab.data.generators import Recipe
from knn_lab.lessons.facts import Fact, compute
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.work import Lesson, Step


class _Step(Struct, forbid_unknown_fields=True):
    text: str  # with {name} for each fact that it quotes
    scene: dict[str, Any] = {}  # what differs from the step before; `data` starts afresh
    controls: tuple[str, ...] = ()
    asks: bool = False  # whether the next step reveals the answer to this one
    facts: dict[str, dict[str, Any]] = {}  # `of` a kind of fact, and changes to the scene for it
    claims: tuple[str, ...] = ()  # comparisons between facts, which the tests check


class _File(Struct, forbid_unknown_fields=True):
    title: str
    steps: list[_Step]


@dataclass(frozen=True)
class Page:
    """A step of a built-in lesson."""

    scene: Scene
    source: _Step

    @cached_property
    def facts(self) -> dict[str, Fact]:
        return {
            name: compute(spec["of"], _changed(self.scene, {k: v for k, v in spec.items() if k != "of"}))
            for name, spec in self.source.facts.items()
        }

    @property
    def controls(self) -> tuple[str, ...]:
        return self.source.controls

    @property
    def text(self) -> str:
        return " ".join(self.source.text.split()).format_map({name: fact.text for name, fact in self.facts.items()})


@cache
def _files() -> dict[str, dict[str, Any]]:
    """By each lesson's lasting name, which is its file's name without the number."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.lstrip("0123456789-"): tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


def titles() -> dict[str, str]:
    return {name: file["title"] for name, file in _files().items()}


def number_of(name: str) -> int:
    return list(_files()).index(name) + 1


def name_of(number_or_name: str) -> str:
    names = {str(number): name for number, name in enumerate(_files(), start=1)}
    return names.get(number_or_name.lstrip("0"), number_or_name)


@cache
def pages(name: str) -> list[Page]:
    if name not in _files():
        raise ValueError(f"There is no such lesson: they are numbered 1 to {len(_files())}.")
    return pages_of(_files()[name])


def steps_of(lesson: str | Lesson) -> Sequence[Page | Step]:
    return pages(lesson) if isinstance(lesson, str) else lesson.steps


def step_of(lesson: str | Lesson, step: int) -> Page | Step:
    steps = steps_of(lesson)
    if step >= len(steps):
        raise ValueError(f"That lesson has no step {step + 1}.")
    return steps[step]


def neighbour_of(lesson: str | Lesson, by: int) -> str | None:
    """The built-in lesson after or before a built-in one."""
    if isinstance(lesson, Lesson):
        return None
    return dict(enumerate(_files(), start=1)).get(number_of(lesson) + by)


def pages_of(file: dict[str, Any]) -> list[Page]:
    scene, built = edits.opening_scene(), []
    for step in msgspec.convert(file, _File).steps:
        scene = _changed(scene, step.scene)
        built.append(Page(scene, step))
    return built


def _changed(scene: Scene, fields: dict[str, Any]) -> Scene:
    fields = dict(fields)
    if "data" in fields:
        scene = edits.scene_of(_data(fields.pop("data")))
    if "used" in fields or "axes" in fields:
        scene = edits.choose_features(scene, fields.pop("used", scene.used), fields.pop("axes", scene.axes))
    if "query" in fields:
        fields["hidden"] = None
    if "row" in fields:
        scene = edits.ask_row(scene, fields.pop("row"))
    return change(scene, **fields)


def _data(spec: str | dict[str, Any] | list[list[Any]]) -> Dataset:
    """A bundled set's name, a recipe, or a list of [x, y, class letter]."""
    if isinstance(spec, str):
        return build(Bundled(spec))
    if isinstance(spec, dict):
        return build(msgspec.convert(spec, Recipe))
    blank = build(Recipe())
    labels = [blank.classes.index(point[2]) for point in spec]
    return blank.with_points(
        np.array([point[:2] for point in spec], dtype=float), np.array(labels), np.full(len(spec), -1)
    )
