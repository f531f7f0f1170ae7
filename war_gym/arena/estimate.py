"""A measured figure with its interval, and how one is written."""

import operator
from collections.abc import Callable
from math import floor, isnan, log10
from numbers import Real
from typing import Any, NamedTuple

import numpy as np


def _on_value(operation: Callable[..., Any]) -> Any:
    return lambda self, *others: operation(self.value, *others)


def _arithmetic(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """The method and its reflection. Beside a plain tuple, an estimate is a tuple."""

    def operands(self: "Estimate", other: Any) -> tuple[Any, Any]:
        if isinstance(other, Estimate):
            return self.value, other.value
        return tuple(self) if isinstance(other, tuple) else self.value, other

    return (
        lambda self, other: operation(*operands(self, other)),
        lambda self, other: operation(*reversed(operands(self, other))),
    )


def _comparison(operation: Callable[[Any, Any], Any]) -> Any:
    def compare(self: "Estimate", other: Any) -> Any:
        if isinstance(other, tuple):
            return operation(tuple(self), tuple(other))
        return operation(self.value, other)

    return compare


class _Fields(NamedTuple):
    value: float
    low: float
    high: float


class Estimate(_Fields):
    """A rate or a mean with its 95% interval. It acts as its value, and unpacks as a triple.

    Arithmetic gives a plain number, without an interval. NumPy reads a list of estimates as a
    table of three columns, so give it `float(each)` for the values alone.

    Attributes:
        value: What was measured, or NaN if no game counts towards it.
        low: The lower end of the interval. Both ends of a mean are NaN if one deal gave it.
        high: The upper end.

    Examples:
        >>> rate = Estimate(0.25, 0.2, 0.3)
        >>> f"{rate:.1%}", rate * 100, rate < 0.5
        ('25.0%', 25.0, True)
        >>> value, low, high = rate
    """

    __slots__ = ()
    __array_priority__ = 1  # NumPy's numbers then leave `number * estimate` to this class

    __float__, __int__, __bool__ = _on_value(float), _on_value(int), _on_value(bool)
    __abs__, __neg__, __round__ = _on_value(abs), _on_value(operator.neg), _on_value(round)
    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __mod__, __rmod__ = _arithmetic(operator.mod)
    __pow__, __rpow__ = _arithmetic(operator.pow)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> Any:
        """As a triple or as a number, whichever `other` takes it for, as pytest.approx may."""
        if isinstance(other, tuple):
            return tuple(self) == tuple(other)
        if isinstance(other, np.ndarray):
            return self.value == other
        return bool(self.value == other) or (not isinstance(other, Real) and tuple(self) == other)

    def __ne__(self, other: object) -> Any:
        return (self == other) ^ True  # `not` would refuse an array

    def __format__(self, style: str) -> str:
        return format(self.value, style) if style else repr(self)


def percent(estimate: Estimate) -> str:
    if isnan(estimate.value):
        return "-"
    if isnan(estimate.low):
        return f"{estimate:.1%}"
    return f"{estimate:.1%} ({estimate.low * 100:.1f}-{estimate.high * 100:.1f})"


def whole_percent(rate: float | Estimate) -> str:
    """Rounding never turns nearly all into all, or a few into none."""
    text = f"{100 * rate:.0f}"
    return {"0": "<1", "100": ">99"}.get(text, text) if 0 < rate < 1 else text


def number(estimate: Estimate, digits: int = 0) -> str:
    """It takes more `digits` where it would otherwise claim a margin of 0."""
    value, margin = estimate.value, estimate.high - estimate.value
    if isnan(value):
        return "-"
    if not margin > 0:
        return f"{value:.{digits}f}"
    if not round(margin, digits):
        digits = -floor(log10(margin))
    return f"{value:.{digits}f} ±{margin:.{digits}f}"


def rating(estimate: Estimate) -> str:
    return f"{estimate:+z.0f} ({estimate.low:+z.0f} to {estimate.high:+z.0f})"


def flattened(row: dict[str, Any]) -> dict[str, Any]:
    """An estimate takes three columns: its own, and `_low` and `_high`."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, Estimate):
            flat |= {key: value.value, f"{key}_low": value.low, f"{key}_high": value.high}
        else:
            flat[key] = value
    return flat
