"""HTML in which text stays text: whatever is not already `Html` is escaped."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

from knn_lab.figures import style


class Html(str):
    """Markup made here, and so safe to insert."""


def join(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *content: str, css: str = "", **attributes: object) -> Html:
    attributes = {"class": css or None} | attributes
    written = "".join(f' {key.replace("_", "-")}="{escape(str(v))}"' for key, v in attributes.items() if v is not None)
    return Html(f"<{name}{written}>{join(content)}</{name}>")


def note(text: str) -> Html:
    return tag("p", text, css="knn-note") if text else Html()


def button(label: str, gesture: dict[str, Any], css: str = "", **attributes: object) -> Html:
    """A button whose press the browser reports as this gesture."""
    return tag("button", label, css=css, type="button", data_gesture=json.dumps(gesture), **attributes)


def setting(name: str, value: object) -> dict[str, Any]:
    return {"type": "set", "name": name, "value": value}


def class_name(label: int, names: tuple[str, ...]) -> Html:
    corners = ",".join(
        f"{0.5 + x / 1.44:.0%} {0.5 + y / 1.44:.0%}" for x, y in style.SHAPES.get(style.symbol(label), [])
    )
    outline = f"polygon({corners})" if corners else "circle(35%)"
    glyph = tag("i", css="knn-glyph", style=f"background:{style.colour(label)};clip-path:{outline}")
    return tag(
        "span",
        glyph,
        tag("span", names[label]),
        css="knn-class",
        title=names[label][:200] if len(names[label]) > 12 else None,
    )


def table(head: Iterable[str], rows: Iterable[Iterable[str]], css: str = "") -> Html:
    top = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    return tag("table", top, tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows)), css=css)
