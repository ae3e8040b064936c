"""Numbers as people read them."""

import math
from typing import SupportsFloat


def number(value: SupportsFloat | None, digits: int = 3) -> str:
    """A dash stands for what never happened."""
    if value is None or not math.isfinite(value):
        return "–"
    value = float(value)
    if 10 ** (digits - 1) <= abs(value) < 1e6:
        return f"{value:,.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")
