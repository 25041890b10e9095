"""The key under the map: a sample of each line, shade and mark, and what it stands for."""

from knn_lab.figures import style
from knn_lab.figures.markup import Html, tag

INK = "currentColor"


def _key(name: str, look: str, *content: str) -> Html:
    return tag("span", tag("i", *content, style=look), name, css="knn-key")


def line(name: str, ink: str = INK, dash: str = "solid", width: int = 2) -> Html:
    return _key(name, f"width:1.3em;border-top:{width}px {dash} {ink}")


def ring(name: str, ink: str = INK, text: str = "") -> Html:
    return _key(name, f"width:1.1em;height:1.1em;border:2px solid {ink};border-radius:50%", text)


def dot(name: str, opacity: float, is_hollow: bool = False) -> Html:
    fill = f"border:1.5px solid {INK}" if is_hollow else f"background:{INK}"
    return _key(name, f"width:0.7em;height:0.7em;border-radius:50%;opacity:{opacity};{fill}")


def text(name: str, sample: str) -> Html:
    return _key(name, "", sample)


def patch(name: str, background: str) -> Html:
    return _key(name, f"width:1.6em;height:0.9em;background:{background}")


def fading(name: str, ink: str = INK) -> Html:
    return patch(name, f"linear-gradient(90deg,transparent,{ink})")


def stripes(name: str) -> Html:
    return patch(name, f"repeating-linear-gradient(45deg,{INK} 0 1.5px,transparent 0 5px)")


def dots(name: str) -> Html:
    return patch(name, f"radial-gradient({INK} 1.2px,transparent 1.5px) 0 0/5px 5px")


def boundary(labels: list[int]) -> Html:
    """It takes the colours of the classes on either side."""
    one, other = (style.colour(label) for label in labels[:2])
    return _key("Decision boundary", f"width:1.3em;border-top:2px solid {one};border-bottom:2px solid {other}")
