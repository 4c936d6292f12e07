"""Long JSON arrays, read and written a piece at a time.

Whole, a million points would be 140 MB of Python objects, made while holding the GIL.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from frusta.errors import InputError, problems_of
from frusta.geometry.arrays import Floats, blocks
from frusta.web.replies import to_json

PIECE_BYTES = 65_536
_PIECE_ITEMS = 4096
_ROW_GAP, _ITEM_GAP = re.compile(rb"\]\s*,"), re.compile(b",")
# Where each of the fields that may be long can be cut.
_GAPS = dict.fromkeys(("points", "pixels", "boxes", "spheres"), _ROW_GAP)
_GAPS |= dict.fromkeys(("depth", "buffer_depth", "distances"), _ITEM_GAP)
_LONG_ARRAY = re.compile(rb'"(%b)"\s*:\s*\[' % "|".join(_GAPS).encode())
M = TypeVar("M", bound=BaseModel)


def read(model: type[M], body: bytes | bytearray) -> M:
    """Validate a request. Its long arrays are cut out first, and come back as numpy arrays."""
    rest, spans, position = [], {}, 0
    while len(body) > PIECE_BYTES and (match := _LONG_ARRAY.search(body, position)):
        start = match.end()
        # An array of numbers ends at the last bracket before the next key or closing brace.
        stop = body.find(b'"', start)
        brace = body.find(b"}", start, len(body) if stop < 0 else stop)
        end = body.rfind(b"]", start, stop if brace < 0 else brace)
        if end < 0 or body.count(b"[", start, end) != body.count(b"]", start, end):
            break
        rest.append(body[position:start])
        spans[match[1].decode()] = (start, end)
        position = end
    request = model.model_validate_json(b"".join([*rest, body[position:]]))
    arrays = {
        name: _array(model, name, body, *span)
        for name, span in spans.items()
        if getattr(request, name) == []
    }
    return request.model_copy(update=arrays) if arrays else request


def _array(
    model: type[BaseModel], name: str, body: bytes | bytearray, start: int, end: int
) -> Floats:
    pieces, count, gap = [], 0, _GAPS[name]
    while start <= end:
        found = gap.search(body, min(start + PIECE_BYTES, end), end)
        stop = found.end() - 1 if found else end
        try:
            items = _adapter(model, name).validate_json(b"[" + body[start:stop] + b"]")
        except ValidationError as error:
            problem = problems_of(error.errors())[0]
            loc = [part for part in problem["loc"] if isinstance(part, int)]
            raise InputError(
                problem["msg"], name, *[count + i for i in loc[:1]], *loc[1:]
            ) from None
        flat = np.fromiter(chain.from_iterable(items) if gap is _ROW_GAP else items, np.float64)
        if items:
            pieces.append(flat.reshape(len(items), -1) if gap is _ROW_GAP else flat)
        start, count = stop + 1, count + len(items)
    return np.concatenate(pieces) if pieces else np.empty(0)


@cache
def _adapter(model: type[BaseModel], name: str) -> TypeAdapter[Any]:
    return TypeAdapter(model.model_fields[name].rebuild_annotation())


def write(arrays: Mapping[str, Any], names: tuple[str, ...]) -> Iterator[bytes]:
    """A JSON object of arrays. A row of NaN is null, and a byte is written as one of `names`."""
    for number, (key, array) in enumerate(arrays.items()):
        yield b'%b"%b":[' % (b"]," if number else b"{", key.encode())
        for block in blocks(len(array), _PIECE_ITEMS):
            part = np.ascontiguousarray(array[block])
            text = to_json(
                np.array(names, object)[part].tolist() if part.dtype == np.uint8 else part
            )
            if part.ndim == 2 and np.isnan(part[:, 0]).any():
                text = text.replace(b"[%b]" % b",".join([b"null"] * part.shape[1]), b"null")
            yield (b"," if block.start else b"") + text[1:-1]
    yield b"]}"
