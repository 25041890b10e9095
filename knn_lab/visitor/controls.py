"""Every control, described once. The sidebar and the canvas each render these descriptions."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from knn_lab.core.metrics import METRICS
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled
from knn_lab.data.generators import MAX_CLASSES, MAX_SIZE
from knn_lab.figures import words
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene, change, metrics_for
from knn_lab.views import VIEWS
from knn_lab.visitor import choices
from knn_lab.visitor.choices import has_classes, is_generated, is_on_map
from knn_lab.visitor.control import Control, Kind, Widget

SIZES = [10, 20, 50, 100, 200, 300, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, MAX_SIZE]


def _of_recipe(
    field: str, kind: Kind, label: str, when: Callable[[Scene], bool] = is_generated, **more: Any
) -> Control:
    def read(scene: Scene) -> Any:
        return getattr(scene.data.origin, field)

    return Control(field, kind, label, when=when, read=read, edit=partial(choices.adjust, field), **more)


def _axis(side: int, label: str) -> Control:
    return Control(
        label.lower(),
        "search",
        label,
        lambda scene: {feature: scene.data.features[feature] for feature in scene.used},
        when=lambda scene: is_on_map(scene) and len(scene.axes) == 2,
        read=lambda scene: scene.axes[side],
        edit=partial(choices.plot, side),
    )


def _has_folds(scene: Scene) -> bool:
    return "folds" in scene.curves or scene.lens == "folds"


def _stops(values: list[Any], written: Callable[[Any], str]) -> dict[str, Any]:
    return {"options": {value: written(value) for value in values}, "written": written}


# Controls come in groups, whose names lessons and views use.
GROUPS: dict[str, list[Control]] = {
    "data": [Control("source", "search", "Data", choices.sources, read=choices.source_of, edit=choices.choose_source)],
    "new_sample": [
        Control("new_sample", "button", "New sample", when=is_generated, edit=choices.new_sample),
        Control(
            "ask_any_row",
            "button",
            "Ask a row",
            when=lambda scene: not is_generated(scene),
            edit=choices.ask_any_row,
            help="Make a random row the query",
        ),
    ],
    "recipe": [
        _of_recipe("size", "slider", "Points", **_stops(SIZES, "{:,}".format)),
        _of_recipe("noise", "slider", "Noise", **_stops([step / 20 for step in range(21)], "{:.2f}".format)),
        _of_recipe(
            "classes",
            "slider",
            "Classes",
            **_stops(list(range(2, MAX_CLASSES + 1)), str),
            when=lambda scene: is_generated(scene) and has_classes(scene),
        ),
        _of_recipe(
            "balance",
            "slider",
            "Balance, first class to last",
            **_stops([0.05, 0.1, 0.2, 1 / 3, 0.5, 1.0], lambda share: f"{1 / share:.3g} : 1"),
            when=lambda scene: is_generated(scene) and has_classes(scene),
        ),
        _of_recipe("seed", "number", "Seed", bounds=(0, 2**31, 1)),
    ],
    "features": [
        Control(
            "as_map", "toggle", "Show as a map", when=lambda scene: scene.data.ink and not scene.distance.is_categorical
        ),
        _axis(0, "Across"),
        _axis(1, "Up"),
        Control(
            "used",
            "several",
            "Features that count",
            lambda scene: dict(enumerate(scene.data.features)),
            edit=lambda scene, used: edits.choose_features(scene, tuple(used) or scene.axes, scene.axes),
            help="Clearing the list keeps the plotted ones.",
        ),
        Control(
            "row",
            "number",
            "Make this row the query",
            bounds=(1, 2**31, 1),
            read=lambda scene: None,
            edit=edits.ask_row_numbered,
        ),
    ],
    "metric": [
        Control("metric", "list", "Distance", lambda scene: choices.titles_of(METRICS, metrics_for(scene.data)))
    ],
    "power": [Control("p", "number", "Power p", bounds=(1.0, 100.0, 0.5), when=lambda scene: scene.distance.has_p)],
    "scale": [Control("scale", "list", "Scaling", words.SCALES, is_off=lambda scene: scene.distance.is_categorical)],
    "weights": [Control("weights", "segments", "Weights", choices.titles_of(WEIGHTINGS, WEIGHTINGS))],
    "ties": [
        Control(
            "ties", "segments", "A tied vote goes to", {"nearest": "Nearest", "lowest": "Lowest label"}, has_classes
        )
    ],
    "lens": [Control("lens", "list", "Look inside", choices.views, edit=choices.look_inside)],
    "names": [
        Control(
            "renamed",
            "texts",
            "Names of the classes",
            choices.classes_with_points,
            has_classes,
            read=lambda scene: tuple(choices.classes_with_points(scene).values()),
            edit=edits.rename_classes,
        )
    ],
    "hiding": [
        Control("conceal", "toggle", "Hide the answer (A)"),
        Control("hide_query", "toggle", "Hide the query (H)"),
    ],
    "by_hand": [
        Control("grid", "toggle", "Grid"),
        Control("snap", "toggle", "Snap to whole numbers"),
        Control("labels", "toggle", "Label the points"),
        Control(
            "equal_axes", "toggle", "Equal axes", when=lambda scene: len(scene.axes) == 2 and not is_generated(scene)
        ),
    ],
    "regions": [Control("regions", "segments", "Regions", choices.regions)],
    "mark_ties": [Control("mark_ties", "toggle", "Mark tied votes", when=has_classes)],
    "truth": [
        Control(
            "truth", "toggle", "Show the truth", help="The generator's own boundary or curve, and each k's true error."
        )
    ],
    "line": [
        Control(
            "line", "toggle", "Straight-line fit", when=lambda scene: len(scene.axes) == 1 and not scene.data.classes
        )
    ],
    "split": [
        Control(
            "test_share",
            "slider",
            "Held out for the test",
            **_stops([0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5], "{:.0%}".format),
        ),
        Control(
            "show_test",
            "toggle",
            "Reveal the test score",
            when=lambda scene: scene.test_share,
            help="Choose k first. The best k never looks at the test.",
        ),
    ],
    "curves": [
        Control("curves", "pills", "Curves", {"loo": "Leave-one-out", "training": "Training", "folds": "k-fold"}),
        Control("folds", "number", "Folds", bounds=(2, 20, 1), when=_has_folds),
        Control(
            "split_seed",
            "number",
            "Seed of the split",
            bounds=(0, 2**31, 1),
            when=lambda scene: _has_folds(scene) or scene.test_share,
        ),
    ],
    "axes": [
        Control("as_error", "toggle", "Error, not accuracy", when=has_classes),
        Control("inverse_k", "toggle", "Against 1/k"),
    ],
    "scores": [
        Control(
            "scores", "toggle", lambda scene: "Scores and confusion" if scene.data.classes else "MSE, RMSE, MAE and R²"
        )
    ],
    "stretch": [
        Control(
            "stretch",
            "slider",
            "Stretch the horizontal unit",
            **_stops([1.0, 2.0, 5.0, 10.0, 100.0, 1000.0], "× {:g}".format),
        )
    ],
    "noise_features": [
        Control(
            "noise_features",
            "slider",
            "Add noise features",
            when=is_on_map,
            **_stops([0, 1, 2, 5, 10, 20, 50, 100, 200], str),
        )
    ],
    "imbalance": [
        Control("minority", "list", "Class imbalance: the rare class", choices.classes_with_points, has_classes),
        Control(
            "minority_share",
            "slider",
            "Its share that is kept",
            **_stops([0.02, 0.05, 0.1, 0.2, 0.5, 1.0], "{:.0%}".format),
            when=has_classes,
        ),
    ],
    "reset": [
        Control(
            "reset",
            "button",
            "Reset all three",
            edit=lambda scene, _: change(scene, stretch=1, noise_features=0, minority_share=1),
        )
    ],
}
GROUPS["distance"] = GROUPS["metric"] + GROUPS["power"]
GROUPS["used"] = [control for control in GROUPS["features"] if control.name == "used"]
# For groups that their first control's label would not describe.
_TITLES = {
    "new_sample": "New sample or row",
    "recipe": "Points, noise and classes",
    "features": "Features and axes",
    "hiding": "Hide the answer or query",
    "by_hand": "Grid and labels",
    "split": "Test split",
    "axes": "The curve's axes",
    "imbalance": "Class imbalance",
    "reset": "Reset",
}
CONTROLS = {control.name: control for group in GROUPS.values() for control in group}


def widgets(scene: Scene, groups: Iterable[str]) -> list[Widget]:
    """The controls of these groups that apply to the scene, each once. A name that is no group is passed over."""
    named = {control.name: control for group in groups for control in GROUPS.get(group, [])}
    return [control.widget(scene) for control in named.values() if control.when(scene)]


def titles_of_groups(scene: Scene, chosen: Iterable[str]) -> dict[str, str]:
    """Those that a lesson's step could offer for this scene, and those that it does."""
    titles = {}
    for name, group in GROUPS.items():
        applies = any(control.when(scene) for control in group) and name not in ("metric", "power")
        if applies or name in chosen:
            label = group[0].label
            titles[name] = _TITLES.get(name) or (label(scene) if callable(label) else label)
    return titles


def about(scene: Scene) -> tuple[str, ...]:
    """What stands under the controls: whose the data is, or how its table was read."""
    data = scene.data
    return (BUNDLED[data.origin.name].credit,) if isinstance(data.origin, Bundled) else data.notes


def of_view(scene: Scene) -> tuple[str, ...]:
    return VIEWS[scene.lens].controls if scene.lens in VIEWS else ()


def sections(scene: Scene) -> dict[str, list[str]]:
    """The groups under each heading, less those that the view has put on show."""
    listed = {
        "Map": ["regions", "truth", "line", "by_hand"] if is_on_map(scene) else [],
        "Vote": ["hiding", "ties", *(["mark_ties"] if is_on_map(scene) else []), "names"],
        "Evaluate": ["split", "curves", "axes", "scores"],
        "Break it": ["stretch", "noise_features", "imbalance", "reset"] if is_on_map(scene) else [],
    }
    return {title: [name for name in names if name not in of_view(scene)] for title, names in listed.items() if names}
