"""A route that reads its own body, while FastAPI documents it from the endpoint's signature."""

import codecs
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import Any

import numpy as np
import orjson
from anyio import CapacityLimiter, to_thread
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from pydantic import ValidationError

from frusta.errors import InputError, TooLargeError
from frusta.geometry.culling import STATE_NAMES
from frusta.web.batch import json_arrays, npy
from frusta.web.replies import JsonReply

NPY, NPZ = "application/x-npy", "application/x-npz"
MAX_JSON_BYTES = 256 * 2**20
MAX_NPY_BYTES = 2**30
# Threads of their own, so that however many arrive, live frames still find one.
_LONG_BATCHES = CapacityLimiter(2)


class Arrays(dict[str, Any]):
    """A result that is all arrays, and so can be sent as JSON or as .npz."""


class MathRoute(APIRoute):
    """For endpoints with one parameter, their body. Only long requests leave the event loop.

    A body model with a `with_array` method also takes an .npy body, its other fields in the query.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint = self.endpoint
        (parameter,) = inspect.signature(endpoint).parameters.values()
        model = parameter.annotation

        def answer_json(body: bytes | bytearray) -> Response:
            result = endpoint(json_arrays.read(model, body))
            if not isinstance(result, Arrays):
                return JsonReply(result)
            pieces = json_arrays.write(result, STATE_NAMES)
            if len(body) <= json_arrays.PIECE_BYTES:
                return Response(b"".join(pieces), media_type=JsonReply.media_type)
            return _streamed(list(pieces), JsonReply.media_type)

        def answer_npy(body: memoryview, query: dict[str, str]) -> Response:
            array = npy.read(body)
            json_arrays.check_count(len(array))
            fields = {name: _query_value(name, text) for name, text in query.items()}
            return _streamed(npy.write(endpoint(model.with_array(fields, array))), NPZ)

        async def handle(request: Request) -> Response:
            media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
            try:
                if media_type in (NPY, "application/octet-stream") and hasattr(model, "with_array"):
                    data = await _npy_body(request)
                    return await to_thread.run_sync(
                        answer_npy, data, dict(request.query_params), limiter=_LONG_BATCHES
                    )
                if media_type != "application/json":
                    raise InputError(f"Content-Type must be application/json (got {media_type!r})")
                body = await _json_body(request)
                if len(body) <= json_arrays.PIECE_BYTES:
                    return answer_json(body)
                return await to_thread.run_sync(answer_json, body, limiter=_LONG_BATCHES)
            except ValidationError as error:
                errors = [{**item, "loc": ("body", *item["loc"])} for item in error.errors()]
                raise RequestValidationError(errors) from None

        return handle


def _query_value(name: str, text: str) -> Any:
    try:
        return text if text.isidentifier() else orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"the query's {name[:50]} must be JSON ({error})") from None


async def _json_body(request: Request) -> bytearray:
    body = bytearray()
    declared = int(request.headers.get("content-length", 0))
    async for chunk in request.stream():
        body += chunk
        if max(declared, len(body)) > MAX_JSON_BYTES:
            raise TooLargeError(f"a JSON body may hold {MAX_JSON_BYTES} bytes; send .npy instead")
    if body.startswith(codecs.BOM_UTF8):
        del body[: len(codecs.BOM_UTF8)]
    return body


async def _npy_body(request: Request) -> memoryview:
    # Pages are only taken from the system as they are filled, so a false length costs nothing.
    size = min(int(request.headers.get("content-length", MAX_NPY_BYTES)), MAX_NPY_BYTES)
    body, filled = np.empty(size, np.uint8).data, 0
    async for chunk in request.stream():
        body[filled : filled + len(chunk)] = chunk
        filled += len(chunk)
    return body[:filled]


def _streamed(pieces: Sequence[bytes | memoryview], media_type: str) -> Response:
    async def each() -> AsyncIterator[bytes | memoryview]:
        for piece in pieces:
            yield piece

    headers = {"Content-Length": str(sum(map(len, pieces)))}
    return StreamingResponse(each(), media_type=media_type, headers=headers)
