"""Array types, and the blocks that batch math works in."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Vector: TypeAlias = Floats | Sequence[float]

# A block's working rows stay in the processor's cache, and bound a batch's extra memory.
BLOCK = 24_576
_ONE_THREAD_MULTIPLIES = 262_144


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that cover `count` items."""
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def product(matrix: Floats, rows: Floats, out: Floats | None = None) -> Floats:
    """`matrix @ rows` for long rows, in pieces too small for BLAS to share between threads.

    Its threads gain nothing at these sizes, and on a busy machine each call waits 8 ms for them.
    """
    if out is None:
        out = np.empty((len(matrix), rows.shape[1]))
    for piece in blocks(rows.shape[1], _ONE_THREAD_MULTIPLIES // max(matrix.size, 1) // 8 * 8):
        np.matmul(matrix, rows[:, piece], out=out[:, piece])
    return out


def positive_or_nan(values: Floats, out: Floats | None = None) -> Floats:
    """`np.where(values > 0, values, nan)`, which stalls on mixed signs, at a tenth of its cost."""
    # The subtraction gives zero a sign. A sign bit spread over the whole number is a NaN.
    result: Floats = np.subtract(values, sys.float_info.min, out=out)
    bits = result.view(np.int64)
    bits >>= 63
    bits |= values.view(np.int64)
    return result


def runs(starts: NDArray[Any], counts: NDArray[Any], step: int = 1) -> NDArray[np.intp]:
    """start, start + step and so on, `count` times, for each start in turn."""
    before = np.cumsum(counts) - counts
    return np.asarray(np.repeat(starts - before * step, counts) + np.arange(counts.sum()) * step)
