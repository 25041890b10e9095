"""The target, task and features that a sheet most likely means."""

from collections.abc import Sequence

import numpy as np

from .columns import Column
from .limits import MAX_CLASSES
from .markup import REGRESSION, TARGET_TAGS
from .names import AMOUNT_WORDS, CLASS_WORDS, COUNTER_WORDS, DATE_WORDS, ID_WORDS, target_rank, words
from .phrases import listed


def propose_target(columns: Sequence[Column]) -> Column:
    if columns[-1].tag in TARGET_TAGS:
        return columns[-1]
    filled = [column for column in columns if column.kind != "empty"] or list(columns)
    named = max(reversed(filled), key=lambda column: target_rank(column.name))
    # In species,weight,price the price is the target.
    if target_rank(named.name) > (words(filled[-1].name)[-1] in AMOUNT_WORDS):
        return named
    usable = [column for column in filled if not _unfit(column, columns)]
    if len(usable) < 2:  # As in x = 1, 2, 3…, which looks like row numbers.
        usable = [column for column in filled if column.kind == "number" or column in usable] or filled
    # A constant is a poor target, unless it is the one class of a few typed points.
    varied = [column for column in usable if column.distinct > 1]
    if len(varied) > 1 and (len(varied[0].missing) > 10 or any(column.kind == "text" for column in varied)):
        usable = varied
    first, last = usable[0], usable[-1]
    by_name = {column.name.casefold(): column for column in usable}
    if "y" in by_name and ("x" not in by_name or len(usable) == 2) and last.kind != "text":
        return by_name["y"]
    if last.kind == "text":
        # One of many answers on the same scale is a feature, and then the class comes first.
        alike = [c for c in usable if c.kind == "text" and c.categories.values == last.categories.values]
        return first if len(alike) > 2 and first.kind == "text" and first not in alike else last
    if last.kind == "bits":
        return first
    if (last.whole and last.distinct == 2) or words(last.name)[-1] in AMOUNT_WORDS:
        return last
    if first.kind == "text" and _repeats(first):
        return first
    return first if _class_numbers(first) and not first.named and not _class_numbers(last) else last


def propose_task(target: Column) -> str:
    if target.tag in TARGET_TAGS:
        return "regression" if target.tag == REGRESSION else "classification"
    word = words(target.name)[-1]
    if target.kind != "number" or (word in CLASS_WORDS and (target.whole or _repeats(target))):
        return "classification"
    return "classification" if _class_numbers(target) and word not in AMOUNT_WORDS else "regression"


def propose_features(columns: Sequence[Column], target: Column) -> tuple[list[Column], list[str]]:
    """The features, and notes on the columns left out."""
    others = [column for column in columns if column is not target]
    if target.tag in TARGET_TAGS:
        return others, []
    reasons = {column: _unfit(column, columns) for column in others}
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


def _repeats(column: Column) -> bool:
    return column.distinct <= max(2, (~column.missing).sum() / 2)


def _class_numbers(column: Column) -> bool:
    return column.whole and column.distinct <= 20 and _repeats(column)


def _unfit(column: Column, columns: Sequence[Column]) -> str | None:
    """Why a column makes neither a feature nor a target, if so."""
    if column.kind == "empty":
        return "empty"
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
