"""Setting values by path, as number fields and controls do."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from frusta.camera.fields import Model
from frusta.errors import InputError
from frusta.scene.document import Document, Path

Values = Annotated[dict[Path, JsonValue], Field(max_length=64)]


class SetValues(Model):
    """Set them all or none. A path is keys and indices joined by dots."""

    op: Literal["set"]
    values: Values


def with_values(document: Document, values: Values) -> Document:
    # Only the parts that change are validated again.
    parts: dict[str, Any] = document.model_dump(
        mode="json", include={p.split(".")[0] for p in values}
    )
    for path, value in values.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        try:
            node: Any = parts
            for key in parents:
                node = node[key]
            node[last] = value
        except (LookupError, TypeError):
            raise InputError(f"the document has no {path}") from None
    return document.replace(**parts)
