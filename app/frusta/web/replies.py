"""JSON replies, and the one shape that every refusal has."""

from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from frusta.errors import InputError, Problem, TooLargeError, printable, problems_of


def _plain(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    return value.tolist()  # type: ignore[attr-defined]  # A numpy array that is not contiguous.


def to_json(content: Any) -> bytes:
    """JSON with numpy arrays and models written out, and NaN as null."""
    return orjson.dumps(content, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


class JsonReply(Response):
    """Returned directly, so FastAPI uses a route's `response_model` only for the schema."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content)


class RefusalDetail(BaseModel):
    loc: list[str | int]
    msg: str


class Refusal(BaseModel):
    """The field, the rule that it broke and the offending value."""

    detail: list[RefusalDetail]


REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": Refusal, "description": "Past a size limit"},
    422: {"model": Refusal, "description": "A wrong request"},
}


def refusal(status: int, message: str, *loc: str | int) -> Response:
    return JsonReply({"detail": [Problem(loc=list(loc), msg=printable(message))]}, status)


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid_request(_: Request, error: RequestValidationError) -> Response:
        return JsonReply({"detail": problems_of(error.errors())}, 422)

    @app.exception_handler(ValidationError)
    async def invalid_result(_: Request, error: ValidationError) -> Response:
        # Sound numbers can still lead to a camera that is not, such as one out of range.
        return JsonReply({"detail": problems_of(error.errors())}, 422)

    @app.exception_handler(InputError)
    async def refused(_: Request, error: InputError) -> Response:
        status = 413 if isinstance(error, TooLargeError) else 422
        return refusal(status, str(error), "body", *error.loc)

    @app.exception_handler(HTTPException)
    async def http_error(_: Request, error: HTTPException) -> Response:
        # FastAPI says 400 for a body it cannot decode; to a caller that is one more wrong request.
        reply = refusal(422 if error.status_code == 400 else error.status_code, str(error.detail))
        reply.headers.update(error.headers or {})
        return reply
