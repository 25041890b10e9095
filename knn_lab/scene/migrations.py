"""Work in an earlier format, brought up to the current one: first its JSON, and then what needs the data."""

import re
from typing import Any

from msgspec import structs

from knn_lab.core import evaluation
from knn_lab.scene import sides
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.work import Work

Json = dict[str, Any]

# Format 1 named a built-in lesson by its place, from 1.
_LESSON_NAMES = (
    *("one-vote", "one-to-n", "choosing-k", "distances", "weights-and-ties"),
    *("scaling", "imbalance", "bias-and-variance", "dimensions", "regression"),
)
_FIELDS = {"starved": "minority", "starved_share": "minority_share", "starved_rows": "dropped_rows"}
_CONTROLS = {"starve": "imbalance", "mend": "reset"}


def upgraded_json(work: Any, version: int) -> Json:
    try:
        return _from_format_2(_from_format_1(work) if version == 1 else work)
    except (TypeError, AttributeError, KeyError):
        raise ValueError("Its scene or its lesson is not as that format had it") from None


def _renamed(entries: Json, names: dict[str, str]) -> Json:
    return {names.get(name, name): value for name, value in entries.items()}


def _from_format_1(work: Json) -> Json:
    if type(number := work.get("lesson")) is int:
        if not 1 <= number <= len(_LESSON_NAMES):
            raise ValueError(f"There is no lesson {number}")
        work["lesson"] = _LESSON_NAMES[number - 1]
    return _renamed(work, {"own": "before"})


def _from_format_2(work: Json) -> Json:
    work = _renamed(work, {"step": "page"})
    if caption := work.pop("caption", ""):  # It was being written for the scene in view, as the draft's next step.
        draft = work.setdefault("draft", {"title": "My lesson", "steps": []})
        draft["steps"].append({"text": caption, "scene": work["scene"]})
    given = work.get("lesson")
    if isinstance(given, dict):
        work["page"] = (step := work.get("page", 0)) + sum(bool(one.get("question")) for one in given["steps"][:step])
    for lesson in (given, work.get("draft")):
        if isinstance(lesson, dict):
            lesson["steps"] = [_step(step) for step in lesson["steps"]]
    return work | {name: _renamed(work[name], _FIELDS) for name in ("scene", "before") if work.get(name)}


def _step(step: Json) -> Json:
    step = step | {"text": _as_markdown(step["text"]), "scene": _renamed(step["scene"], _FIELDS)}
    if controls := step.get("controls"):
        step["controls"] = [_CONTROLS.get(name, name) for name in controls]
    if question := step.get("question"):
        question["explanation"] = _as_markdown(question.get("explanation", ""))
        question["choices"] = [_as_markdown(choice) for choice in question.get("choices", [])]
    return step


def _as_markdown(plain: str) -> str:
    """Text was plain until format 3, so whatever would now be markup is escaped."""
    plain = re.sub(r"[\\`*_$\[{]", r"\\\g<0>", plain)
    return re.sub(r"(?m)^([ \t]*(?:\d+(?=[.)])|(?=[-+])))(.)(?=\s|$)", r"\1\\\2", plain)


def with_splits_of_format_1(work: Work) -> Work:
    lesson = _lesson(work.lesson) if isinstance(work.lesson, Lesson) else work.lesson
    return Work(_scene(work.scene), lesson, work.page, work.before and _scene(work.before), _lesson(work.draft))


def _lesson(lesson: Lesson) -> Lesson:
    return Lesson(lesson.title, tuple(structs.replace(step, scene=_scene(step.scene)) for step in lesson.steps))


def _scene(scene: Scene) -> Scene:
    """Format 1 split the rows that were left of a rare class, where later formats split all of them."""
    is_present = ~sides.is_dropped(scene)
    if not scene.test_share or is_present.all():
        return scene
    is_test = is_present.copy()
    is_test[is_present] = evaluation.split(scene.data.y[is_present], scene.test_share, True, scene.split_seed)
    return change(scene, test_rows=sides.packed(is_test))
