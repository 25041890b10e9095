"""A lesson's text as HTML: a small part of Markdown, and LaTeX formulas as MathML.

The libraries only parse. Every element is built here from a list of harmless ones, so HTML in the text stays text.
"""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from knn_lab.figures.markup import Html, join, tag

if TYPE_CHECKING:  # The libraries load with the first lesson, so that the lab starts sooner.
    from xml.etree.ElementTree import Element

    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

Filler = Callable[[str], str | None]  # what stands for {name}, if anything does

_TAGS = {"paragraph": "p", "bullet_list": "ul", "list_item": "li", "em": "em", "strong": "strong"}
_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "stretchy", "fence", "form", "accent"),
    *("largeop", "movablelimits", "linethickness", "columnalign", "lspace", "rspace", "width", "minsize", "maxsize"),
}
_DEFINES_A_MACRO = re.compile(r"\\(?:(?:re)?new|def|Declare)")  # Macros can multiply without bound.


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("zero").enable(["emphasis", "backticks", "list", "newline", "escape", "link"])
    parser.disable("text_join")  # An escaped brace then stays apart from its neighbours, and quotes no fact.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)


def rich_text(text: str, fill: Filler, is_one_line: bool = False) -> Html:
    """One line has no paragraphs or lists."""
    from markdown_it.tree import SyntaxTreeNode

    return _element(SyntaxTreeNode(_parser().parseInline(text) if is_one_line else _parser().parse(text)), fill)


def _element(node: "SyntaxTreeNode", fill: Filler) -> Html:
    content = [_element(child, fill) for child in node.children]
    match node.type:
        case "root" | "inline":
            return join(content)
        case "text":
            return join([re.sub(r"\{(\w+)\}", lambda found: fill(found[1]) or found[0], node.content)])
        case "softbreak" | "hardbreak":
            return Html("<br>")
        case "code_inline":
            return tag("code", node.content)
        case "math_inline" | "math_inline_double" | "math_block":
            return formula(node.content, is_alone=node.type != "math_inline")
        case "link":
            return tag("a", *content, href=node.attrs["href"], target="_blank", rel="noopener noreferrer")
        case "ordered_list":
            return tag("ol", *content, start=node.attrs.get("start"))
        case kind if kind in _TAGS:
            return tag(_TAGS[kind], *content)
    return join([node.content])


@lru_cache(maxsize=256)
def formula(latex: str, is_alone: bool) -> Html:
    """One that cannot be read is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    try:
        if not _DEFINES_A_MACRO.search(latex):
            return _math(convert_to_element(latex, display="block" if is_alone else "inline"))
    except Exception:  # The library has a dozen errors of its own, and lets others through.
        pass
    return tag("code", latex, css="knn-unread", title="This formula could not be read.")


def _math(element: "Element") -> Html:
    attributes = {name: value for name, value in element.attrib.items() if name in _MATH_ATTRIBUTES}
    name = element.tag if element.tag in _MATH_TAGS else "mrow"
    text = html.unescape(element.text or "")
    if text == "/":  # LaTeX sets it tight, and a browser would not.
        attributes |= {"lspace": "0", "rspace": "0"}
    return tag(name, text, *map(_math, element), **attributes)
