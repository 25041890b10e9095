"""The key under the map: a sample of each line, shade and mark, and what it stands for."""

from html import escape

from knn_lab.figures import style
from knn_lab.figures.markup import Html, tag
from knn_lab.figures.style import Trace

INK = "currentColor"


class Key(Html):
    sample: Trace  # the same as an entry in a Plotly legend, for a saved figure


def _key(name: str, look: str, sample: Trace, content: str = "") -> Key:
    key = Key(tag("span", tag("i", content, style=look), name, css="knn-key"))
    key.sample = style.scatter(([None], [None]), "markers", name=escape(name, quote=False)) | sample
    return key


def line(name: str, ink: str = INK, dash: str = "solid", width: int = 2) -> Key:
    look = {"color": ink, "width": width, "dash": {"dashed": "dash", "dotted": "dot"}.get(dash, dash)}
    return _key(name, f"width:1.3em;border-top:{width}px {dash} {ink}", {"mode": "lines", "line": look})


def ring(name: str, ink: str = INK, text: str = "") -> Key:
    sample: Trace = {"marker": {"symbol": "circle-open", "size": 16, "color": ink, "line": {"width": 2}}}
    if text:
        sample["marker"]["symbol"] = "circle-open-dot"  # A legend cannot write in it.
        sample["name"] = f"{name} ({text})"
    return _key(name, f"width:1.1em;height:1.1em;border:2px solid {ink};border-radius:50%", sample, text)


def dot(name: str, opacity: float, is_hollow: bool = False) -> Key:
    fill = f"border:1.5px solid {INK}" if is_hollow else f"background:{INK}"
    look = {"symbol": "circle-open" if is_hollow else "circle", "size": 10, "color": INK, "opacity": opacity}
    return _key(name, f"width:0.7em;height:0.7em;border-radius:50%;opacity:{opacity};{fill}", {"marker": look})


def text(name: str, sample: str) -> Key:
    return _key(name, "", {"name": f"{sample}: {name}", "marker": {"color": "rgba(0,0,0,0)"}}, sample)


def patch(name: str, background: str, **marker: object) -> Key:
    look = {"symbol": "square", "size": 16, "color": background} | marker
    return _key(name, f"width:1.6em;height:0.9em;background:{background}", {"marker": look})


def fading(name: str, ink: str = INK) -> Key:
    gradient = {"type": "horizontal", "color": ink}  # Plotly starts with the marker's own colour, on the left.
    return patch(name, f"linear-gradient(90deg,transparent,{ink})", color="rgba(255,255,255,0)", gradient=gradient)


def _patterned(name: str, background: str, shape: str) -> Key:
    key = patch(name, background)
    key.sample = style.swatch(style.hatching(shape, INK, 4), INK) | {"name": name}
    return key


def stripes(name: str) -> Key:
    return _patterned(name, f"repeating-linear-gradient(45deg,{INK} 0 1.5px,transparent 0 5px)", "\\")


def dots(name: str) -> Key:
    return _patterned(name, f"radial-gradient({INK} 1.2px,transparent 1.5px) 0 0/5px 5px", ".")


def boundary(labels: list[int]) -> Key:
    """It takes the colours of the classes on either side."""
    one, other = (style.colour(label) for label in labels[:2])
    look = f"width:1.3em;border-top:2px solid {one};border-bottom:2px solid {other}"
    return _key("Decision boundary", look, {"mode": "lines", "line": {"color": INK, "width": 1.2}})
