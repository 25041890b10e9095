"""Reading a lesson from TOML. Nothing in one is ever run: `claims` are for the tests, and are dropped here."""

import re
import tomllib
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from knn_lab.data import pace, room
from knn_lab.lessons import facts
from knn_lab.lessons.changes import changed
from knn_lab.scene import edits, sources
from knn_lab.scene.lesson import MAX_CHOICES, MAX_FACTS, MAX_STEPS, Lesson, Name, NamedFact, Names, Question, Step, Text
from knn_lab.scene.scene import Number, Scene, change

MAX_BYTES = 2_000_000

# As in Markdown, a line runs on into the next, unless that is empty, a formula or an item of a list.
_WRAP = re.compile(r"(?<=\S)(?<!\$\$)[ \t]*\n[ \t]*(?![-*+] |\d+[.)] |\$\$)(?=\S)")


class _Question(Struct, forbid_unknown_fields=True):
    kind: Name
    choices: Annotated[tuple[Text, ...], Meta(max_length=MAX_CHOICES)] = ()
    answer: Number | Text | None = None
    tolerance: Annotated[float, Meta(ge=0, le=1e100)] = 0.0
    highest: Names = ()
    lowest: Names = ()
    explanation: Text = ""
    scene: dict[str, Any] = {}
    claims: tuple[str, ...] = ()


class _Step(Struct, forbid_unknown_fields=True):
    text: Text
    scene: dict[str, Any] = {}
    controls: Names | None = None
    question: _Question | None = None
    asks: bool = False
    facts: Annotated[dict[Name, dict[str, Any]], Meta(max_length=MAX_FACTS)] = {}
    claims: tuple[str, ...] = ()


class _File(Struct, forbid_unknown_fields=True):
    title: Name
    steps: Annotated[list[Any], Meta(min_length=1, max_length=MAX_STEPS)]


def read(content: bytes) -> Lesson:
    """Raises ValueError, in words for the user, if this is not a whole lesson."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"A TOML lesson can have up to {MAX_BYTES // 10**6} MB.")
    try:
        file = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("A TOML file must be saved as UTF-8, and this one is not.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write text with formulas between single quotes." if "'\\'" in str(error) else ""
        raise ValueError(f"This is not valid TOML: {error}.{hint}") from None
    return lesson_of(file)


def lesson_of(file: dict[str, Any]) -> Lesson:
    try:
        outline = msgspec.convert(file, _File)
    except msgspec.ValidationError as error:
        raise ValueError(f"A lesson needs a title and 1 to {MAX_STEPS} [[steps]]. {_in_words(error)}") from None
    lesson, scene = Lesson(outline.title, ()), edits.opening_scene()
    for number, entries in enumerate(outline.steps, start=1):
        pace.report("Reading the lesson", number / len(outline.steps))
        try:
            lesson = Lesson(lesson.title, (*lesson.steps, _step(msgspec.convert(entries, _Step), scene)))
            sources.check_size(list({scene.data for scene in lesson.scenes}))
        except (ValueError, msgspec.ValidationError) as error:
            raise ValueError(f"Step {number}: {_in_words(error)}") from None
        scene = lesson.pages[-1].scene
        room.need(scene.data.nbytes)
    return lesson


def _in_words(error: Exception) -> str:
    said = re.sub(r" - at `\$\.?(.*?)`", r", at \1", str(error)).replace("Object contains", "There is an")
    return said.replace("Object missing", "It lacks the").replace("`", "").rstrip(".")[:300] + "."


def _step(source: _Step, earlier: Scene) -> Step:
    scene = changed(earlier, source.scene)
    named = tuple(_fact(name, entries) for name, entries in source.facts.items())
    question = _question(source.question, scene, {*source.facts, *facts.KINDS}) if source.question else None
    return Step(_unwrapped(source.text), scene, source.controls, question, named, source.asks)


def _unwrapped(text: str) -> str:
    if re.search(r"[\b\f]|\$[^$\n]*\S[\t\r][a-z]", text):  # as TOML reads \beta, \frac, \text and \right
        raise ValueError("TOML has taken a formula's backslash for its own. Write the text between single quotes")
    return _WRAP.sub(" ", text.strip())


def _fact(name: str, entries: dict[str, Any]) -> NamedFact:
    changes = [(field, value) for field, value in entries.items() if field != "of"]
    fact = msgspec.convert({"name": name, "of": entries.get("of", name), "changes": changes}, NamedFact)
    if fact.of not in facts.KINDS:
        raise ValueError(f"There is no kind of fact called {fact.of!r}")
    for field in dict(fact.changes).keys() - {"row", *Scene.__struct_fields__}:
        raise ValueError(f"There is no setting called {field!r}")
    return fact


def _question(source: _Question, asked: Scene, known: set[str]) -> Question:
    shown = changed(change(asked, conceal=False), source.scene)
    if source.kind not in ("class", "choice", "number"):
        raise ValueError('A question\'s kind is "class", "choice" or "number"')
    options = {"class": shown.classes, "choice": source.choices, "number": ()}[source.kind]
    if source.kind != "number" and len(options) < 2:
        raise ValueError("The question needs at least two " + ("classes" if source.kind == "class" else "choices"))
    answer, ranked = source.answer, source.highest or source.lowest
    if ranked and len(ranked) != len(source.choices):
        raise ValueError("The question's highest or lowest needs one fact for each choice")
    if answer in options:
        answer = options.index(answer)
    elif source.kind == "choice" and not ranked:
        raise ValueError("The question's answer must be one of its choices, written the same way")
    elif source.kind == "class" and isinstance(answer, float):
        raise ValueError("The question's answer must be a class's name, in quotes")
    if unknown := [name for name in (answer, *ranked) if isinstance(name, str) and name not in known]:
        raise ValueError(f"The question's answer, {unknown[0]!r}, is no class or fact")
    return Question(
        source.kind,  # type: ignore[arg-type]
        source.choices,
        answer,
        source.tolerance,
        _unwrapped(source.explanation),
        source.highest,
        source.lowest,
        shown if source.scene else None,
    )
