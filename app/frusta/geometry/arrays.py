"""Array types, and the blocks that batch math works in."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Vector: TypeAlias = Floats | Sequence[float]

# A block's working rows stay in the processor's cache, and bound a batch's extra memory.
BLOCK = 16_384


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that cover `count` items."""
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))
