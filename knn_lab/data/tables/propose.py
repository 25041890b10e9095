"""The target, task and features that a sheet most likely means."""

from collections.abc import Sequence

import numpy as np

from .columns import Column
from .limits import MAX_CLASSES
from .markup import NAME, NUMBER, REGRESSION, TARGET_TAGS
from .names import (
    AMOUNT_WORDS,
    CLASS_WORDS,
    CODE_WORDS,
    COUNTER_WORDS,
    DATE_WORDS,
    ID_WORDS,
    NAME_WORDS,
    TARGET_HINTS,
    target_rank,
    words,
)
from .phrases import listed

TWIN = "the target under another name, which would give the answer away"


def propose_target(columns: Sequence[Column]) -> tuple[Column, bool]:
    """The likeliest target, and whether it is a mere guess."""
    if columns[-1].tag in TARGET_TAGS:
        return columns[-1], False
    filled = [column for column in columns if column.kind != "empty"] or list(columns)
    if declared := [column for column in filled if column.role == "target"]:
        return declared[0], False
    varied = [column for column in filled if column.distinct > 1]
    if len(varied) < 2:  # Leaving out the constant columns would leave no table.
        return _likeliest(filled, columns)
    target, guess = _likeliest(varied, columns)
    # The column meant may be a class of which the file has only one.
    constant = [column for column in filled if column not in varied]
    one_class = any(target_rank(column.name) or (column is filled[-1] and not column.named) for column in constant)
    return target, guess or one_class


def _likeliest(candidates: list[Column], columns: Sequence[Column]) -> tuple[Column, bool]:
    named = max(reversed(candidates), key=lambda column: target_rank(column.name))
    # In species,weight,price the price is the target.
    if target_rank(named.name) > _is_amount(candidates[-1]):
        return named, False
    usable = [column for column in candidates if not _unfit(column, columns)]
    if len(usable) < 2:  # As in x = 1, 2, 3…, which looks like row numbers.
        usable = [column for column in candidates if column.kind == "number" or column in usable] or candidates
    first, last = usable[0], usable[-1]
    amounts = list(filter(_is_amount, usable))
    by_name = {column.name.casefold(): column for column in usable}
    if "y" in by_name and ("x" not in by_name or len(usable) == 2) and last.kind != "text":
        return by_name["y"], False
    if last.kind == "text":
        # One of many answers on the same scale is a feature, and then the class comes first.
        alike = [c for c in usable if c.kind == "text" and c.categories.values == last.categories.values]
        if len(alike) > 2 and first.kind == "text" and first not in alike:
            return first, False
        return last, bool(amounts) and last.distinct > 2
    if last.kind == "bits":
        return first, False
    if (last.whole and last.distinct == 2) or last in amounts:
        return last, False
    hinted = [column for column in usable if TARGET_HINTS & set(words(column.name)) and _holds_classes(column)]
    if hinted:
        return hinted[-1], False
    if amounts:
        return amounts[-1], True
    if _holds_classes(first) and (first.kind == "text" or not (first.named or _class_numbers(last))):
        return first, True
    return last, len(usable) > 2 and not _class_numbers(last)


def propose_task(target: Column) -> str:
    if target.tag in TARGET_TAGS:
        return "regression" if target.tag == REGRESSION else "classification"
    if target.role == "target" and target.tag == NUMBER:
        return "regression"
    word = words(target.name)[-1]
    if target.kind != "number" or (word in CLASS_WORDS and (target.whole or _repeats(target))):
        return "classification"
    return "classification" if _class_numbers(target) and word not in AMOUNT_WORDS else "regression"


def propose_features(columns: Sequence[Column], target: Column) -> tuple[list[Column], list[str]]:
    """The features, and notes on the columns left out."""
    others = [column for column in columns if column is not target]
    if target.tag in TARGET_TAGS:
        return [column for column in others if column.tag != NAME], []
    reasons = {column: TWIN if _is_twin(column, target) else _unfit(column, columns) for column in others}
    fit = [column for column in others if not reasons[column]]
    chosen = (
        [column for column in fit if column.kind != "text"]
        or fit
        or [column for column in others if reasons[column] in ("row numbers", "mostly empty")]
    )
    left: dict[str, list[str]] = {}
    for column in others:
        if column not in chosen:
            left.setdefault(reasons[column] or "text, which can be added as categories", []).append(column.name)
    return chosen, [f"Left out {listed(names)} ({reason})." for reason, names in left.items()]


def propose_name(left_out: Sequence[Column]) -> Column | None:
    """The column that best tells a reader which row is which: a name if there is one, or else an id."""

    def merit(column: Column) -> int:
        parts, rows = set(words(column.name)), len(column.missing)
        if column.tag == NAME:
            return 4
        if column.kind == "empty" or parts & DATE_WORDS or column.distinct <= rows / 2:
            return 0
        if column.kind == "text" and parts & NAME_WORDS:
            return 3
        if column.kind == "text" and column.distinct == rows and not parts & ID_WORDS:
            return 2
        return int(bool(parts & ID_WORDS))

    best = max(left_out, key=merit, default=None)
    return best if best and merit(best) else None


def _is_twin(column: Column, target: Column) -> bool:
    """As nut_name is of nut_label. Matching values alone are no proof: in a small table, fever may match flu."""
    own, targets = set(words(column.name)), set(words(target.name))
    if not (own & (TARGET_HINTS | CODE_WORDS) or own <= targets or targets <= own):
        return False
    if column.distinct != target.distinct or not 1 < target.distinct <= min(MAX_CLASSES, len(target.missing) / 2):
        return False
    known = ~(column.missing | target.missing)
    pairs = np.column_stack([column.categories.codes, target.categories.codes])[known]
    return len(np.unique(pairs, axis=0)) == target.distinct


def _is_amount(column: Column) -> bool:
    return column.kind == "number" and words(column.name)[-1] in AMOUNT_WORDS


def _holds_classes(column: Column) -> bool:
    return _repeats(column) if column.kind == "text" else _class_numbers(column)


def _repeats(column: Column) -> bool:
    return column.distinct <= max(2, (~column.missing).sum() / 2)


def _class_numbers(column: Column) -> bool:
    return column.whole and column.distinct <= 20 and _repeats(column)


def _unfit(column: Column, columns: Sequence[Column]) -> str | None:
    """Why a column makes neither a feature nor a target, if so."""
    if column.kind == "empty":
        return "empty"
    if column.role:
        return "not a feature, the file says"
    rows, parts = len(column.missing), words(column.name)
    unique = column.distinct == rows
    if ID_WORDS & {parts[0], parts[-1]}:
        return "ids"
    if parts[-1] in DATE_WORDS:
        return "dates"
    if column.missing.mean() > 0.5:
        return "mostly empty"
    # pandas and R leave the header blank above their row numbers.
    blank = column is columns[0] and not column.named and columns[-1].named
    counter = unique and (blank or parts[-1] in COUNTER_WORDS or parts[0] == "unnamed")
    if column.kind == "text":
        if counter or (unique and rows > 10):
            return "names: every row differs"
        return f"text with over {MAX_CLASSES} values" if column.distinct > MAX_CLASSES else None
    if column.whole and unique:
        counts_up = rows >= 10 and column.numbers[0] in (0, 1) and (np.diff(column.numbers) == 1).all()
        if counter or (counts_up and parts not in (["x"], ["y"])):
            return "row numbers"
    return None
