"""Everything that the canvas shows of a scene, in named parts that can be sent one by one."""

from typing import Any

from knn_lab.figures import boards, charts, layers, panels, words
from knn_lab.figures.map import Map
from knn_lab.figures.markup import Html, join, tag
from knn_lab.figures.query import overlay
from knn_lab.figures.style import SHAPES, Figure, Screen
from knn_lab.figures.walkthrough import walkthrough
from knn_lab.study import experiments
from knn_lab.study.study import Study


def picture(study: Study, screen: Screen) -> dict[str, Any]:
    study.memo.wanted.clear()
    scene, drawn = study.scene, Map(study, screen)
    chart = charts.chart(study, screen)
    has_histogram = study.lens == "dimensions"
    return {
        "state": {
            "board": scene.board,
            "lens": study.lens,
            "points": len(study.data.X),
            "k": scene.k,
            "most": max(len(study.sample.train), 1),
        },
        "fields": _query_fields(study),
        "chart": chart.figure,
        "histogram": charts.distance_histogram(study, screen) if has_histogram else None,
        "html:chart": chart.heading,
        "html:chips": panels.chips(study),
        "html:note": join([panels.map_note(drawn)]),
        "html:board": ""
        if scene.board == "map"
        else (boards.images if scene.board == "image" else boards.patterns)(study),
        **_side(drawn),
        **(_maps(drawn) if scene.board == "map" else {}),
    }


def _maps(drawn: Map) -> dict[str, Any]:
    study, screen = drawn.study, drawn.screen
    parts: dict[str, Any] = {"box": drawn.box, "shapes": SHAPES}
    maps, hatching = {"map": drawn}, []
    if study.twin:
        maps["twin"] = Map(study.twin, screen)
        parts["html:twin"], parts["html:now"] = (panels.pin_again(study), join([f"Now: {words.settings(study.scene)}"]))
        hatching = [] if drawn.is_graph else [_hatching(drawn)]
    for name, one in maps.items():
        parts |= {name: one.figure(), f"{name}_images": one.images() + hatching, f"{name}_query": overlay(one)}
    return parts


def _hatching(drawn: Map) -> Figure:
    study = drawn.study
    apart = experiments.disagreement(study, drawn.grid)

    def hatch() -> Figure:
        amount = apart.layers[0]
        if not study.data.classes:
            amount = (amount / (study.data.y.std() or 1)).clip(max=1)
        return layers.hatched(amount, drawn.box, drawn.screen)

    return drawn.kept("hatching", (apart,), hatch)


def _side(drawn: Map) -> dict[str, Html]:
    study, scene, result = drawn.study, drawn.scene, drawn.study.verdict
    if scene.conceal:
        return {"html:verdict": join(["What is your guess?"]), "html:detail": panels.hidden_note(study)}
    if study.lens == "steps" and result:
        return {"html:detail": walkthrough(study, result)}
    said = panels.lens_note(drawn)
    detail: list[str] = [tag("p", said, css="knn-lens") if said else "", panels.hidden_note(study)]
    if scene.scores:
        detail.append(panels.scores(study))
    is_listed = study.lens not in ("dimensions", "resample") and not scene.scores
    return {
        "html:verdict": join([words.verdict(study)]),
        "html:vote": panels.vote(study),
        "html:detail": join([*detail, panels.neighbours(study, result) if result and is_listed else ""]),
    }


def _query_fields(study: Study) -> list[dict[str, Any]]:
    """The plotted features' values, for typing the query."""
    scene = study.scene
    if scene.board != "map":
        return []
    names = words.feature_names(study)
    return [
        {"feature": feature, "name": names[axis], "value": float(f"{study.query[axis]:.12g}")}
        for feature, axis in zip(scene.axes, study.axes, strict=True)
    ]
