"""JSON, YAML and XML as plain lists and dictionaries, and the matrices inside them."""

import math
import re
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from frusta.errors import InputError, TooLargeError
from frusta.formats.sources import Source
from frusta.formats.tables import number
from frusta.geometry.arrays import Floats

MAX_DEPTH = 32
MAX_JSON_VALUES = 30_000_000
MAX_MARKUP_VALUES = 2_000_000
MAX_MARKUP_CHARS = 50_000_000
Triple: TypeAlias = Annotated[list[float], Field(min_length=3, max_length=3)]
Quad: TypeAlias = Annotated[list[float], Field(min_length=4, max_length=4)]
Sixteen: TypeAlias = Annotated[list[float], Field(min_length=16, max_length=16)]


class Record(BaseModel):
    """Part of a file. Keys that Frusta has no use for are passed over."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


def parse(source: Source) -> Any:
    parser = {".json": parse_json, ".xml": _parse_xml}.get(source.extension, _parse_yaml)
    return parser(source.text())


def parse_json(text: str) -> Any:
    if text.count(",") + text.count("[") > MAX_JSON_VALUES:
        raise TooLargeError(f"JSON may hold {MAX_JSON_VALUES:,} values")
    if '"opencv-' in text or ("//" in text and re.search(r"\n[ \t]*//", f"\n{text}")):
        # instant-ngp allows comments. OpenCV writes them, and YAML's .Nan and .Inf too.
        text = re.sub(r'("(?:[^"\\]++|\\.)*+"?)|//.*', lambda match: match[1] or "", text)
        text = re.sub(r"-?\.(Nan|Inf)\b", "NaN", text)
    try:
        return from_json(text)
    except ValueError as error:
        raise InputError(f"it is not valid JSON: {error}") from None


def _parse_yaml(text: str) -> Any:
    """The first document, with every scalar as text: YAML's own rules misread 1e-05."""
    import yaml

    _check_length(text)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # OpenCV's %YAML:1.0 is not YAML, and its older versions write "key:value" in flow mappings.
    text = re.sub(r"(?m)^ *%YAML.*", "", text.expandtabs(2))
    text = re.sub(r"([{,] [A-Za-z_]\w*:)(?=\S)", r"\1 ", text)
    values, opened, sizes = 0, list[tuple[str | None, int]](), dict[str | None, int]()
    try:
        # Measured first, since aliases multiply and deep nesting overflows the parser's stack.
        for event in yaml.parse(text, loader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
                # Until it closes, an alias of it is endless.
                sizes[event.anchor] = MAX_MARKUP_VALUES
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = values - before
            values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if values > MAX_MARKUP_VALUES or len(opened) > MAX_DEPTH:
                raise TooLargeError(f"YAML may hold {MAX_MARKUP_VALUES:,} values, {MAX_DEPTH} deep")
        return next((tree for tree in yaml.load_all(text, loader) if tree), None)
    except (yaml.YAMLError, UnicodeError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"it is not valid YAML: {cause[:300]}") from None


def _parse_xml(text: str) -> Any:
    from defusedxml import DefusedXmlException, ElementTree

    def plain(element: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise TooLargeError(f"XML may be nested {MAX_DEPTH} deep")
        if not len(element):
            words = (element.text or "").split()
            return words[0].strip('"') if len(words) == 1 else words
        if element[0].tag == "_":
            return [plain(child, depth + 1) for child in element]
        return {child.tag: plain(child, depth + 1) for child in element}

    _check_length(text)
    if text.count("<") > MAX_MARKUP_VALUES:
        raise TooLargeError(f"XML may hold {MAX_MARKUP_VALUES:,} tags")
    try:
        return plain(ElementTree.fromstring(text.lstrip(), forbid_dtd=True), 0)
    except DefusedXmlException:
        raise InputError("XML with a DOCTYPE or entities is not read") from None
    except ElementTree.ParseError as error:
        raise InputError(f"it is not valid XML: {error}") from None


def _check_length(text: str) -> None:
    if len(text) > MAX_MARKUP_CHARS:
        raise TooLargeError(f"YAML and XML may be {MAX_MARKUP_CHARS:,} characters long")


def by_plain_key(tree: dict[str, Any]) -> dict[str, Any]:
    """Camera_Matrix, cameraMatrix and camera_matrix are one key."""
    return {re.sub(r"[-_. ]", "", key).lower(): value for key, value in tree.items()}


def numbers(value: Any, what: str, *counts: int) -> Floats:
    """The finite numbers of a scalar, nested lists or a {rows, cols, data} matrix, by rows."""

    def flat(item: Any) -> list[Any]:
        item = item.get("data", item) if isinstance(item, dict) else item
        return [leaf for part in item for leaf in flat(part)] if isinstance(item, list) else [item]

    values = [number(word, what) for word in flat(value)]
    if counts and len(values) not in counts:
        wanted = " or ".join(map(str, counts))
        raise InputError(f"{what} must hold {wanted} numbers (got {len(values)})")
    if not all(abs(item) < 1e30 for item in values):
        got = next(item for item in values if not abs(item) < 1e30)
        rule = "within ±1e30" if math.isfinite(got) else "finite"
        raise InputError(f"{what} must be {rule} (got {got})")
    return np.array(values)


def scalar(value: Any, what: str) -> float:
    return float(numbers(value, what, 1)[0])
