"""Numbers as text, and how many significant digits a reader needs to follow them."""

from collections.abc import Callable

import numpy as np

from knn_lab.core.arrays import Array

USUAL = 3
EXACT = 17  # These tell any two floats apart.
LONGEST_WHOLE = 1e12


def rounded(value: float, digits: int) -> float:
    """The number that `number` writes. It keeps every digit before the point, unless they are very many."""
    if 10 ** (digits - 1) <= abs(value) < LONGEST_WHOLE:
        return float(round(value))
    return float(f"{value:.{digits}g}") + 0.0  # Adding 0 turns -0 into 0.


def all_rounded(values: Array, digits: int) -> Array:
    return np.reshape([rounded(value, digits) for value in values.ravel().tolist()], values.shape)


def number(value: float, digits: int = USUAL) -> str:
    value = rounded(value, digits)
    if abs(value) >= max(LONGEST_WHOLE, 10**digits):
        text = np.format_float_scientific(value, trim="-")
    else:
        text = f"{value:,}".removesuffix(".0")
    return text.replace("-", "−")


def percent(share: float) -> str:
    """One decimal, or more where that would pass a few mistakes off as none."""
    for decimals in range(1, 5):
        if 0 < round(100 * share, decimals) < 100:
            return f"{share:.{decimals}%}"
    return f"{share:.1%}"


def to_show_spread(values: Array) -> int:
    """The usual digits, after those that all the values share: 1,012.6 and 1,013.4 get four more."""
    if not len(values) or np.ptp(values) == 0:
        return USUAL
    size, spread = np.floor(np.log10([np.abs(values).max(), np.ptp(values)]))
    return int(np.clip(USUAL + size - spread, USUAL, EXACT - 1))


def to_tell_apart(values: Array) -> int:
    """The fewest digits at which values read the same only if they are tied."""
    beyond_rounding = 11
    distinct = len(set(all_rounded(values, beyond_rounding)))
    for digits in range(USUAL, beyond_rounding):
        if len(set(all_rounded(values, digits))) >= distinct:
            return digits
    return beyond_rounding


def to_check(work: Callable[[int], float | Array], result: float | Array, result_digits: int, least: int) -> int:
    """The fewest digits for the terms of a sum, so that working it by hand gives the result as written.

    `work` does the sum with its terms rounded to some number of digits.
    """
    written = all_rounded(np.array(result), result_digits)
    for digits in range(least, EXACT):
        by_hand = np.array(work(digits))
        if (all_rounded(by_hand, result_digits) == written).all():
            return digits
        if np.allclose(by_hand, work(EXACT), rtol=1e-15, atol=0):  # More digits would change nothing.
            return digits
    return EXACT
