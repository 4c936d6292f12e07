"""Named arrays behind a JSON header: how meshes and camera sets are stored and sent.

A little-endian u32 gives the header's length. Each array starts on a multiple of 8 bytes, so that
numpy and a browser's typed arrays both read it in place. Presets keep these bytes for good.
"""

from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from frusta.errors import InputError


def pack(header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> bytes:
    layout, offset, chunks = {}, 0, list[Any]()
    for name, array in arrays.items():
        layout[name] = {"dtype": array.dtype.name, "shape": array.shape, "offset": offset}
        padding = bytes(-array.nbytes % 8)
        chunks += [np.ascontiguousarray(array).reshape(-1).data, padding]
        offset += array.nbytes + len(padding)
    text = orjson.dumps({**header, "arrays": layout})
    text += b" " * (-(len(text) + 4) % 8)
    return b"".join([len(text).to_bytes(4, "little"), text, *chunks])


def unpack(data: bytes, kind: str) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    start = 4 + int.from_bytes(data[:4], "little")
    header = orjson.loads(data[4:start])
    if header["kind"] != kind:
        raise InputError(f"the asset must be of kind {kind!r} (got {header['kind']!r})")
    arrays = {
        name: np.ndarray(entry["shape"], entry["dtype"], data, start + entry["offset"])
        for name, entry in header.pop("arrays").items()
    }
    return header, arrays
