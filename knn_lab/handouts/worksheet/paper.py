"""Sheets as one self-contained HTML file, and the question's sheet. Nothing here asks for an answer."""

from collections.abc import Iterable

from knn_lab.core.metrics import METRICS
from knn_lab.figures import words
from knn_lab.figures.markup import Html, join, table, tag
from knn_lab.handouts.worksheet import wording
from knn_lab.handouts.worksheet.drawing import figure, glyph
from knn_lab.handouts.worksheet.question import LOO_KS, Question
from knn_lab.study.digits import EXACT, number

TITLE = "k-nearest neighbours"
# A sheet is as wide as A4 allows and as high as Letter does.
STYLE = """
@page { margin: 13mm }
* { box-sizing: border-box }
body { margin: 0; color: #000; background: #fff; font: 10.5pt/1.25 "Times New Roman", "Liberation Serif", serif }
section { width: 182mm; min-height: 250mm; margin: auto; display: flex; flex-direction: column; gap: 2.5mm }
section + section { break-before: page }
@media screen { section { margin: 12mm auto } }
header { display: flex; justify-content: space-between; align-items: baseline; border-bottom: 1pt solid }
h1 { font-size: 15pt; margin: 0 }
p, dl, dd { margin: 0 }
dl { display: grid; grid-template-columns: auto 1fr; gap: .5mm 3mm }
dt { font-weight: bold }
table { border-collapse: collapse; white-space: nowrap; font-size: 10pt; line-height: 1.15; break-inside: avoid }
th, td { border: .5pt solid #555; padding: .9mm 1.4mm; text-align: center }
.dense table, .key table { font-size: 8.5pt }
.dense td, .key td, .key th { padding: .3mm 1.1mm }
.beside { display: flex; gap: 3mm; align-items: flex-start; break-inside: avoid }
.beside > :has(.figure) { flex: 1 1 96mm; min-width: 62mm }
.beside > table { flex: 1 0 auto }
.line .beside { flex-direction: column; align-items: stretch }
.line .beside > * { flex: none }
.figure { display: block; width: 100%; font-family: Arial, "Liberation Sans", sans-serif }
.label { paint-order: stroke; stroke: #fff; stroke-width: 6; stroke-linejoin: round }
.glyph { width: 4mm; height: 4mm; vertical-align: -.8mm; margin-right: 1mm }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 5mm; font-size: 9.5pt }
.blanks { display: flex; gap: 8mm; justify-content: end; margin-top: auto; padding-top: 2.5mm }
.blanks span { display: flex; flex: 0 1 42mm; white-space: nowrap }
.blanks span::after { content: ""; flex: 1; margin-left: 2mm; border-bottom: .5pt solid }
header + .blanks { margin-top: 2mm }
header + .blanks span { flex: 1 }
header + .blanks span:first-child { flex: 2 }
.part { display: flex; flex-direction: column }
.part > p { padding-left: 7mm }
.part > p:first-child { text-indent: -7mm }
.key .part > table { margin: 1mm 0 }
.part > p:first-child > b:first-child { display: inline-block; width: 7mm; text-indent: 0 }
"""


def document(title: str, sheets: Iterable[Html]) -> bytes:
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", Html(STYLE)))
    return f"<!doctype html>\n{tag('html', head, tag('body', *sheets), lang='en')}\n".encode()


def layout(question: Question, css: str) -> str:
    """A number line takes the page's whole width."""
    return f"{css} line".strip() if len(question.features) == 1 else css


def header(title: str, note: str) -> Html:
    return tag("header", tag("h1", title), tag("b", note))


def part(letter: str, text: str, *content: Html, room: int = 0) -> Html:
    """`room` is its share of what the page has left."""
    heading = tag("p", tag("b", f"({letter})"), text)
    return tag("div", heading, *content, css="part", style=f"flex-grow:{room}" if room else None)


def captioned(question: Question, with_boundary: bool) -> Html:
    pairs = enumerate(zip(wording.class_names(question), question.classes, strict=True))
    keys = [
        join([glyph(c), name if name == short else f"{short}: {wording.clipped(name)}"]) for c, (short, name) in pairs
    ]
    if with_boundary and question.classes:
        keys.append(join([f"{'Grey' if len(keys) == 2 else 'Darkest'}: {wording.class_names(question)[-1]} wins"]))
    legend = tag("p", *(tag("span", key) for key in [*keys, "× the query, Q"]), css="legend")
    return tag("div", figure(question, with_boundary), legend)


def question_sheet(question: Question, variant: int | None) -> Html:
    rules = (tag("dt", name) + tag("dd", rule) for name, rule in wording.rules(question).items())
    return tag(
        "section",
        header(TITLE, f"Variant {variant}" if variant else ""),
        _blanks(["Name", "Student number"]),
        tag("p", f"The figure and the table show {len(question.y)} training points and a query, Q. Show your working."),
        tag("dl", *map(Html, rules)),
        tag("div", captioned(question, with_boundary=False), _points(question), css="beside"),
        *_parts(question),
        css=layout(
            question, "dense" if len(question.y) > (14 if len(question.features) == 2 else 12) or question.names else ""
        ),
    )


def _blanks(labels: Iterable[str]) -> Html:
    return tag("div", *(tag("span", label) for label in labels), css="blanks")


def _points(question: Question) -> Html:
    def coordinates(place: Iterable[float]) -> list[str]:
        return [number(value, EXACT) for value in place]

    names = [wording.clipped(name, 14) for name in question.names or [""] * len(question.y)]
    rows = [
        [f"{wording.point(row)} {name}".strip(), *coordinates(question.X[row]), wording.target(question, row), "", ""]
        for row, name in enumerate(names)
    ]
    head = ["Point", *wording.symbols(question), "Class" if question.classes else "Value", "Distance to Q", "Rank"]
    return table(head, [*rows, [tag("b", "Q"), *coordinates(question.query), "?", "–", "–"]])


def _parts(question: Question) -> list[Html]:
    def each(ks: Iterable[int]) -> str:
        return words.listed([wording.k_is(k) for k in ks])

    def blanks(ks: Iterable[int]) -> Html:
        return _blanks(f"{wording.k_is(k)}:" for k in ks)

    verb = "Classify Q" if question.classes else "Predict the value at Q"
    error = "error" if question.classes else "mean squared error"
    boundary = "decision boundary" if question.classes else "borders, where the prediction changes,"
    again = []
    if question.other_metric:
        text = f"{verb} again for {each([1])}, with {METRICS[question.other_metric].title} distance in this part only."
        again = [(text, blanks([1]), 1)]
    asked = [
        (f"Fill in each point’s distance to Q and its rank. {verb} for {each(question.ks)}.", blanks(question.ks), 2),
        *again,
        (
            f"Leave out each training point in turn, and predict it from the other {len(question.y) - 1}. "
            f"Give the leave-one-out {error} for {each(LOO_KS)}.",
            blanks(LOO_KS),
            6,
        ),
        (f"Draw the 1-NN {boundary} on the figure.", Html(), 0),
    ]
    return [part(letter, text, lines, room=room) for letter, (text, lines, room) in zip("abcd", asked, strict=False)]
