"""Several plots, keys and texts on one Plotly figure."""

import html
import textwrap
from typing import NamedTuple

from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.handouts.panels import Panel

LETTER = 0.5  # a letter's width, in font sizes, with some to spare
LINE = 1.35  # and a line's height


class Place(NamedTuple):
    """In pixels, from the top left."""

    left: float
    top: float
    width: float
    height: float


class Sheet:
    """Panels are made for a plot of their own. Here each gets a pair of axes on the one sheet."""

    def __init__(self, width: int, height: int, screen: Screen) -> None:
        self.width, self.height, self.screen, self._count = width, height, screen, 0
        self.data: list[Trace] = []
        self.layout: Figure = {
            "width": width,
            "height": height,
            "margin": dict.fromkeys("lrtb", 0) | {"autoexpand": False},
            "font": {"family": "Helvetica, Arial, sans-serif", "size": 13 * screen.zoom, "color": screen.ink},
            "paper_bgcolor": screen.paper,
            "plot_bgcolor": "rgba(0,0,0,0)",
            "showlegend": True,
            **{name: [] for name in ("annotations", "shapes", "images")},
        }

    def add(self, panel: Panel, place: Place) -> None:
        self._count += 1
        number, margin, size = str(self._count) if self._count > 1 else "", panel.margin, 13 * self.screen.zoom
        left, right = place.left + margin["l"], place.left + place.width - margin["r"]
        top, bottom = place.top + margin["t"], place.top + place.height - margin["b"]
        across, up = [left / self.width, right / self.width], [1 - bottom / self.height, 1 - top / self.height]
        for axis, other, domain in (("x", "y", across), ("y", "x", up)):
            described = panel.layout[f"{axis}axis"] | {"domain": domain, "anchor": other + number, "automargin": False}
            self.layout[f"{axis}axis{number}"] = described | {"fixedrange": False}
        for kind in ("annotations", "shapes", "images"):
            for item in panel.layout.get(kind, []):
                refs = {f"{a}ref": a + number + " domain" * (item.get(f"{a}ref") == "paper") for a in "xy"}
                self.layout[kind].append(dict(item) | refs)
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        for trace in panel.data:
            if "colorbar" in trace.get("marker", {}):
                trace["marker"]["colorbar"] |= {"x": across[1], "y": up[0], "len": up[1] - up[0], "yanchor": "bottom"}
        drawn = [trace | axes | {"showlegend": False} for trace in panel.data]
        # Plotly would wrap a legend at the sheet's edge, not the panel's. So each pair of names is a legend.
        named = [trace for trace in drawn if "name" in trace] if panel.layout.get("showlegend") else []
        for row in range(0, len(named), 2):
            legend = f"legend{self._count}{row}"
            self.add_key(legend, [], place.left + margin["l"] / 4, place.top + size * LINE * (1 + row / 2))
            self.layout[legend]["font"] = {"size": 0.85 * size}
            for trace in named[row : row + 2]:
                trace |= {"legend": legend, "showlegend": True}
        self.data += drawn
        if panel.title:
            room = int((place.width - margin["l"] / 2) / size / LETTER)
            title = textwrap.shorten(panel.title, room, placeholder="…")
            self.write(f"<b>{html.escape(title, quote=False)}</b>", place.left + margin["l"] / 2, place.top)

    def add_key(self, name: str, samples: list[Trace], left: float, top: float) -> None:
        self.data += [{"showlegend": True} | sample | {"legend": name} for sample in samples]
        self.layout[name] = self._at(left, top) | {
            "orientation": "h",
            "bgcolor": "rgba(0,0,0,0)",
            "traceorder": "normal",
        }

    def write(self, text: str, left: float, top: float) -> None:
        placed = {"xref": "paper", "yref": "paper", "align": "left", "showarrow": False, "text": text}
        self.layout["annotations"].append(self._at(left, top) | placed)

    def _at(self, left: float, top: float) -> Figure:
        return {"x": left / self.width, "y": 1 - top / self.height, "xanchor": "left", "yanchor": "top"}
