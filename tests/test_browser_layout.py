"""Every step of every lesson, measured in real Chromium: nothing is clipped, nothing overlaps, and the map is large."""

from statistics import median

import pytest

from knn_lab import lessons
from knn_lab.scene import saved
from knn_lab.scene.lesson import Lesson, Step
from knn_lab.scene.work import Work
from tests.scenes import generated

STEPS = [(name, step) for name in lessons.titles() for step in range(len(lessons.built_in(name).pages))]
FIRST_SCREEN = [".knn-lesson", ".knn-maps", ".knn-k", ".knn-verdict"]

# Each part that is on show: its box, and whether it has more in it than can be seen.
MEASURE = """() => {
  const parts = ['.knn-lesson', '.knn-text', '.knn-chips', '.knn-modes', '.knn-titles',
    '.knn-maps', '.knn-foot', '.knn-k', '.knn-verdict', '.knn-side', '[data-part=vote]', '.knn-slice', '.knn-detail',
    '.knn-detail pre', '.knn-histogram', '[data-part=chart]', '.knn-chart', '.knn-board', '.knn-form', '.knn-guess'];
  const found = {};
  for (const name of parts) {
    const part = document.querySelector(name);
    if (!part?.offsetHeight) continue;
    const { left, top, right, bottom } = part.getBoundingClientRect();
    const scrolls = part.matches('.knn-detail:has(.knn-neighbours)');
    const isCut = part.scrollWidth > part.clientWidth + 1 || (!scrolls && part.scrollHeight > part.clientHeight + 1);
    found[name] = { left, top, right, bottom, isCut };
  }
  const plots = [...document.querySelectorAll('.knn-plane .knn-points')].filter((plot) => plot.offsetHeight);
  return [found, plots.reduce((area, plot) => area + plot.offsetWidth * plot.offsetHeight, 0)];
}"""
INSIDE = {".knn-text", ".knn-side", ".knn-detail pre", ".knn-board", ".knn-form", ".knn-guess"}


def overlapping(parts):
    boxes = [(name, box) for name, box in parts.items() if name not in INSIDE]
    return [
        f"{name} over {other}"
        for place, (name, one) in enumerate(boxes)
        for other, two in boxes[:place]
        if min(one["right"], two["right"]) - max(one["left"], two["left"]) > 1
        and min(one["bottom"], two["bottom"]) - max(one["top"], two["top"]) > 1
    ]


def faults(parts, in_sight, width, height, may_scroll=()):
    found = [f"{name} is cut" for name, box in parts.items() if box["isCut"] and name not in may_scroll]
    found += [f"{name} is too wide" for name, box in parts.items() if box["left"] < 0 or box["right"] > width]
    found += [f"{name} is below the fold" for name in in_sight if name in parts and parts[name]["bottom"] > height]
    return found + overlapping(parts)


def each_step(lab):
    for place, step in enumerate(STEPS):
        if place:
            lab.page.keyboard.press("PageDown")
        yield step, *lab.settle().page.evaluate(MEASURE)


def test_on_a_projector(visit):
    lab, areas, boxes, found = visit("?lesson=1"), [], set(), {}
    lab.page.keyboard.press("p")
    for step, parts, area in each_step(lab):
        found[step] = faults(parts, parts, 1366, 768)
        areas.append(area)
        if area and ".knn-titles" not in parts:
            boxes.add(tuple(parts[".knn-maps"].values()))
    assert not {step: some for step, some in found.items() if some}
    assert (len(boxes), median(areas) / (1366 * 768) >= 0.45) == (1, True), (boxes, median(areas) / (1366 * 768))


@pytest.mark.parametrize(("width", "height", "is_phone"), [(390, 740, True), (800, 600, False)])
def test_on_a_small_screen(visit, width, height, is_phone):
    lab, found = visit("?lesson=1", width=width, height=height, has_touch=is_phone, is_mobile=is_phone), {}
    for step, parts, _ in each_step(lab):
        may_scroll = () if is_phone else (".knn-side",)
        found[step] = faults(parts, FIRST_SCREEN, width, height, may_scroll)
        assert parts[".knn-maps"]["bottom"] - parts[".knn-maps"]["top"] > 240, step
        assert not is_phone or "lick" not in lab.page.locator(".knn-stage").inner_text(), step
    assert not {step: some for step, some in found.items() if some}


def test_a_long_text_is_whole(visit):
    scene, text = generated("moons"), ("Some plain words of a long caption. " * 40)[:1_000]
    lab = visit(f"?scene={saved.write_link(Work(scene, Lesson('Mine', (Step(text, scene),))))}")
    lab.page.keyboard.press("p")
    assert not faults(lab.settle().page.evaluate(MEASURE)[0], FIRST_SCREEN, 1366, 768, [".knn-side"])
