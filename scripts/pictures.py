"""Make the docs' pictures from the real page and the real tiles. Run: python -m scripts.pictures"""

import io
from itertools import pairwise, product

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import sync_playwright

from knn_lab import KNNClassifier
from knn_lab.core.tiles.batch import Batch
from knn_lab.core.tiles.spaces import space_of
from knn_lab.core.tiles.summaries import Votes
from knn_lab.core.tiles.tiling import Tiling
from knn_lab.figures.style import colour, rgb
from knn_lab.scene.edits import opening_scene
from knn_lab.study.study import Study
from tests.browser import ROOT, Lab, Server, launch

DOCS = ROOT / "docs"


def record(lab: Lab) -> None:
    frames, durations, mouse = [], [], lab.page.mouse

    def snap(milliseconds: int = 90) -> None:
        frames.append(Image.open(io.BytesIO(lab.settle().page.screenshot())).convert("RGB"))
        durations.append(milliseconds)

    def drag(*pixels: list[float]) -> None:
        mouse.move(*pixels[0])
        mouse.down()
        for pixel in np.concatenate([np.linspace(one, other, 8)[1:] for one, other in pairwise(pixels)]):
            mouse.move(*pixel)
            snap()
        mouse.up()
        snap(700)

    snap(1500)
    drag(*(lab.pixel(*place) for place in (lab.query, (1.9, -1.6), (2.3, 2))))
    lab.button("Another class").click()
    for place in ((-3.8, -3), (-4.3, -2.3), (-3.2, -3.9), (-4.2, -3.7), (-3.6, -2.2)):
        lab.click(*place)
        snap(350)
    box = lab.page.locator(".knn-chart").bounding_box()
    assert box
    drag(*([box["x"] + box["width"] * share, box["y"] + 60] for share in (0.5, 0.13, 0.85, 0.52)))
    lab.pick("Distance", "Manhattan")
    snap(2000)
    palette = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(DOCS / "lab.gif", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


def tiles_picture() -> None:
    study, cells = Study(opening_scene()), np.linspace(-5, 5, 512)
    split: list[tuple[int, int, int, int]] = []

    class Watched(Tiling):
        def _split(self, tiles: Batch) -> list[Batch]:
            (wide, high), (part_wide, part_high) = self.sizes[tiles.level : tiles.level + 2]
            for left, top in zip(tiles.across * wide, tiles.down * high, strict=True):
                for x, y in product(range(left, left + wide, part_wide), range(top, top + high, part_high)):
                    split.append((x, y, part_wide, part_high))
            return super()._split(tiles)

    space = space_of(study.model, np.zeros(2), (0, 1))
    assert space and isinstance(study.model, KNNClassifier)
    tiling = Watched(space, Votes(study.model), cells, cells)
    list(tiling.painting())
    tints = np.array([rgb(colour(label)) for label in range(3)]) * 0.3 + 178
    picture = Image.new("RGB", (1024, 512), "white")
    picture.paste(Image.fromarray(tints[tiling.layers[0]].astype(np.uint8)))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    for x, y, wide, high in split:
        pen.rectangle((x, y, x + wide, y + high), outline="#A0A6B4" if wide > 1 else "#1D2433")

    # The bounds of one settled tile near a border.
    x, y, wide, high = next(t for t in split if t[2] > 6 and t[2] < 20 and 170 < t[0] < 200 and 240 < t[1] < 270)
    pen.rectangle((x - 1, y - 1, x + wide + 1, y + high + 1), outline="#E5383B", width=3)
    picture.paste(ImageOps.flip(picture.crop((0, 0, 512, 512))))  # Upright, as in the page.
    low, high_corner, X = cells[[x, y]], cells[[x + wide - 1, y + high - 1]], study.data.X
    near = np.linalg.norm(X.clip(low, high_corner) - X, axis=1)
    far = np.linalg.norm(np.maximum(X - low, high_corner - X), axis=1)
    reach, safe, shown = np.sort(far)[6], np.sort(near)[7], np.argsort(near)[:14]
    scale = 330 / far[shown].max()
    pen.text((545, 14), "Each bar: one point's least to greatest distance from the red tile", "black", font)
    for place, row in enumerate(shown):
        top = 60 + place * 29
        pen.rectangle((560 + near[row] * scale, top, 560 + far[row] * scale, top + 14), colour(study.data.y[row]))
        status = "surely kept" if far[row] < safe else "possibly kept" if near[row] <= reach else "never kept"
        pen.text((905, top), f"{'ABC'[study.data.y[row]]}  {status}", "black", font)
    for bound, label, anchor in ((safe, "8th least", "ra"), (reach, "7th greatest", "la")):
        pen.line((560 + bound * scale, 48, 560 + bound * scale, 474), "#1D2433")
        pen.text((560 + bound * scale, 480), label, "black", font, anchor)
    picture.save(DOCS / "tiles.png", optimize=True)


if __name__ == "__main__":
    tiles_picture()
    with sync_playwright() as playwright, Server() as server:
        browser = launch(playwright)
        record(Lab.open(browser, server.url))
        Lab.open(browser, server.url, color_scheme="dark").page.screenshot(path=DOCS / "lab.png")
