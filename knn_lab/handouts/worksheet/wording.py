"""A sheet's names and rules, as plain text. Long names stand once, and short ones take their place in tables."""

from knn_lab.figures import words
from knn_lab.figures.sums import distance_formula
from knn_lab.handouts.worksheet.question import Question
from knn_lab.study.digits import EXACT, number

SHORT = 9  # characters
LONG = 40


def point(row: int) -> str:
    return f"P{row + 1}"


def k_is(k: int) -> str:
    """With spaces at which no line breaks."""
    return f"k\xa0=\xa0{k}"


def clipped(text: str, length: int = LONG) -> str:
    """The end stays, since that is where similar names differ."""
    return text if len(text) <= length else f"{text[: length - 5]}…{text[-4:]}"


def class_names(question: Question) -> tuple[str, ...]:
    names = question.classes
    are_short = all(len(name) <= SHORT for name in names) and len(set(names)) == len(names)
    return names if are_short else tuple("ABCDEFGH"[: len(names)])


def symbols(question: Question) -> tuple[str, ...]:
    names = question.features
    return names if all(len(name) <= 3 for name in names) else ("x₁", "x₂")[: len(names)]


def axis_titles(question: Question) -> list[str]:
    pairs = zip(symbols(question), question.features, strict=True)
    return [name if name == symbol else f"{symbol}: {clipped(name)}" for symbol, name in pairs]


def target(question: Question, row: int) -> str:
    return class_names(question)[question.y[row]] if question.classes else number(question.y[row], EXACT)


def rules(question: Question) -> dict[str, str]:
    """All that is needed to reach the key's answers."""
    settings, names, scaler = question.settings, symbols(question), question.scaler
    found = {}
    if settings.scale != "none":
        scaled = [
            f"({name} − {number(offset, EXACT)}) / {number(unit, EXACT)}".replace("− −", "+ ")
            for name, offset, unit in zip(names, scaler.offset, scaler.unit, strict=True)
        ]
        found["Scaling"] = (
            f"{words.SCALES[settings.scale]}. In every part, measure with {words.listed(scaled)}. "
            "The grid is drawn to this scale."
        )
    primed = [f"{name}′" for name in names]
    formula = distance_formula(settings.distance.formula, settings.p, list(names), primed, len(names))
    found["Distance"] = f"{settings.distance.title}, d = {formula}."
    if settings.distance.at_zero:
        found["Distance"] += " The origin is at distance 1 from every point."
    vote = (
        "Each of the k nearest points has one vote." if question.classes else "Take the mean of the k nearest values."
    )
    if not settings.weighting.is_equal:
        weight = settings.weighting.formula.format(distance="d", farthest="D")
        vote = f"Each of the k nearest points has the weight {weight}"
        vote += (
            ", where D is the k-th distance. " if settings.weighting.power is None else " (if d = 0, take d = 10⁻⁹). "
        )
        vote += (
            "The class with the most weight wins." if question.classes else "Take the weighted mean of their values."
        )
    found["Vote" if question.classes else "Prediction"] = vote
    found["Ties"] = "Of two points at the same distance, the earlier in the table ranks first."
    if question.classes:
        first = f"that comes first in the order {', '.join(class_names(question))}"
        first = "whose nearest point ranks first" if settings.ties == "nearest" else first
        found["Ties"] += f" A tied vote goes to the tied class {first}."
    return found
