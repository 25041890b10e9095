"""A figure in black and white. What colour told apart, hatching, fill and dashes must."""

import re
from typing import Any

from knn_lab.figures import style
from knn_lab.figures.style import Figure, Screen, Trace

BLACK, WHITE = "#000000", "#FFFFFF"
PATTERNS = ("", "/", "-", "|", "+", "x", ".")  # Tied votes have the other slant, and a comparison has dots.
FAINTEST = 0.6  # A paler line would not survive a photocopier.
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
HOLLOW = {style.colour(label) for label in range(1, 50, 2)}  # Every other class's marker is white inside,
HOLLOW.add(Screen().soft_ink)  # and so are the points along a curve.


def pattern_of(label: int, spacing: float = 11) -> Trace:
    lap, place = divmod(label, len(PATTERNS))
    return style.hatching(PATTERNS[place] or ("/" if lap else ""), BLACK, spacing * (1 + lap / 3))


def in_black(figure: Figure) -> Figure:
    dashes: dict[str, list[str]] = {}  # that each chart's named lines have taken
    # Where hollow already means held out, the classes have only their shapes to tell them apart.
    has_held_out = any(one.get("meta") == "points" and "-open" in one["marker"]["symbol"] for one in figure["data"])
    hollow = set() if has_held_out else HOLLOW
    data = [_black(_told_apart(one, hollow, dashes.setdefault(one.get("xaxis", ""), []))) for one in figure["data"]]
    return {"data": data, "layout": _black(figure["layout"])}


def _told_apart(trace: Trace, hollow: set[str], taken: list[str]) -> Trace:
    marker, line = trace.get("marker", {}), trace.get("line")
    if isinstance(colour := marker.get("color"), list):  # A scale of values, whose colours rise in lightness.
        scale = {"colorscale": [[at, _grey(ink)] for at, ink in marker["colorscale"]]} if "colorscale" in marker else {}
        shades = {"color": colour if scale else [_grey(ink) for ink in colour], "line": {"color": BLACK, "width": 1}}
        return trace | {"marker": marker | shades | scale}
    if colour == style.ALARM:  # A mistake's ring, which must not pass for a neighbour's.
        return trace | {"marker": marker | {"symbol": "hexagram-open", "size": 1.3 * marker["size"]}}
    if colour in hollow and not marker.get("symbol", "").endswith("-open"):
        return trace | {"marker": marker | {"color": WHITE, "line": {"color": BLACK, "width": 1.6}}}
    if line and "name" in trace and "xaxis" in trace:
        dash = next((one for one in (line["dash"], *DASHES) if one not in taken), line["dash"])
        taken.append(dash)
        return trace | {"line": line | {"dash": dash}}
    if line and "fill" not in trace and line["color"].startswith("rgba"):
        return trace | {"line": line | {"color": style.faded(BLACK, FAINTEST)}}
    return trace


def _grey(code: str) -> str:
    return style.hex_code(style.in_grey(style.rgb(code)))


def _black(node: Any, name: str = "") -> Any:
    """Every colour but the paper's, keeping its opacity."""
    if isinstance(node, dict):
        return {key: _black(value, key) for key, value in node.items()}
    if isinstance(node, list) and name in ("annotations", "shapes"):
        return [_black(value) for value in node]
    if not name.endswith("color") or not isinstance(node, str) or node == WHITE:
        return node
    if name == "gridcolor":
        return "#BBBBBB"
    return re.sub(r"\(\d+,\d+,\d+,", "(0,0,0,", node) if node.startswith("rgba") else BLACK
