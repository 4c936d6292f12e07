"""The store's errors as HTTP statuses."""

import logging

from fastapi import FastAPI, Request, Response

from frusta.store import (
    DatabaseSetupError,
    NoSuchPresetError,
    NotOwnerError,
    StoreUnavailableError,
    UnknownKeyError,
)
from frusta.web.replies import refusal

_KEY = ("header", "authorization")
_STATUSES: dict[type[Exception], tuple[int, tuple[str, ...], dict[str, str]]] = {
    UnknownKeyError: (401, _KEY, {"WWW-Authenticate": "Bearer"}),
    NotOwnerError: (403, _KEY, {}),
    NoSuchPresetError: (404, ("path", "id"), {}),
    StoreUnavailableError: (503, (), {"Retry-After": "10"}),
    DatabaseSetupError: (503, (), {}),
}


async def _refuse(_: Request, error: Exception) -> Response:
    status, loc, headers = _STATUSES[type(error)]
    if status == 503:
        logging.getLogger("uvicorn.error").error("%s (%s)", error, error.__cause__)
    reply = refusal(status, str(error), *loc)
    reply.headers.update(headers)
    return reply


def install_store_error_handlers(app: FastAPI) -> None:
    for kind in _STATUSES:
        app.add_exception_handler(kind, _refuse)
