"""Numbers as people write them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frusta.geometry.arrays import Floats
from frusta.geometry.rounding import significant


def tidy(values: Any) -> Any:
    """Plain floats or lists without the last digits that rounding left, and without -0.0."""
    if np.ndim(values):
        return [tidy(value) for value in values]
    return significant(values, 14) + 0.0


def denoised(values: ArrayLike, axis: int = -1) -> Floats:
    """A copy in which what is only rounding, beside the largest along an axis, is zero."""
    array = np.asarray(values, dtype=np.float64)
    noise = 1e-14 * np.abs(array).max(axis=axis, keepdims=True, initial=0)
    return np.where(np.abs(array) <= noise, 0.0, array)
