"""The errors that mean "the input is wrong", and how they are put to a person."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

MAX_PROBLEMS = 20


class InputError(ValueError):
    """A refusal. The message gives the rule and the value; `loc` is the path to the field."""

    def __init__(self, message: str, *loc: str | int) -> None:
        super().__init__(message)
        self.loc = loc


class TooLargeError(InputError):
    """Input past a stated limit."""


class Problem(TypedDict):
    loc: list[str | int]
    msg: str


def problems_of(errors: Iterable[Mapping[str, Any]]) -> list[Problem]:
    """Restate pydantic's errors as field, rule and value, in a form that is always valid JSON."""
    problems: list[Problem] = []
    for error in errors:
        loc = _without_union_tags(error["loc"])
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            loc, message = [*loc, *cause.loc], str(cause)
        elif error["type"] == "missing" and loc and isinstance(loc[-1], int):
            message = f"has too few numbers (got {reprlib.repr(error['input'])})"
        elif error["type"] in ("missing", "json_invalid"):
            message = error["msg"]
        else:
            rule = error["msg"].replace("Tuple", "List").replace("tuple", "list")
            # pydantic writes a bound such as 1e40 out in full.
            rule = re.sub(r"\d{20,}", lambda digits: f"{float(digits[0]):g}", rule)
            message = (
                f"{rule.replace(' after validation', '')} (got {reprlib.repr(error['input'])})"
            )
        loc = [part if isinstance(part, int) else printable(part[:100]) for part in loc]
        problems.append({"loc": loc, "msg": printable(message[:1000])})
        if len(problems) == MAX_PROBLEMS:
            break
    return problems


def printable(text: str) -> str:
    """Escape lone surrogates, which JSON input may hold and UTF-8 output may not."""
    return text.encode(errors="backslashreplace").decode()


def _without_union_tags(loc: tuple[str | int, ...]) -> list[str | int]:
    # pydantic names the branch of a union in the path, though the request has no such key.
    unions = ("pose", "projection", "convention", "to", "depth", "buffer_depth")
    return [part for i, part in enumerate(loc) if i == 0 or loc[i - 1] not in unions]
