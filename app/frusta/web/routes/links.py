"""Links that hold a whole document."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from frusta.camera.fields import Model
from frusta.scene.document import Document
from frusta.scene.links import decode_fragment, encode_fragment
from frusta.web.state import public_url

router = APIRouter(tags=["sharing"])

EXAMPLE_DOCUMENT: Any = {
    "version": 1,
    "camera": {"pose": {"type": "look_at", "eye": [3, 2, 5], "target": [0, 0, 0]}},
}


class WithDocument(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [{"document": EXAMPLE_DOCUMENT}]})

    document: Document


class Link(BaseModel):
    url: str
    fragment: str = Field(description="The part of `url` after the #.")


def _add_example_link(schema: dict[str, Any]) -> None:
    schema["examples"] = [{"url": f"#{encode_fragment(Document.model_validate(EXAMPLE_DOCUMENT))}"}]


class LinkToOpen(Model):
    model_config = ConfigDict(json_schema_extra=_add_example_link)

    url: str = Field(description="A link, or only its fragment.")


@router.post("/links")
def make_link(body: WithDocument, request: Request) -> Link:
    """A URL with the whole document in its fragment. Nothing is stored."""
    fragment = encode_fragment(body.document)
    return Link(url=f"{public_url(request)}/#{fragment}", fragment=fragment)


@router.post("/links/decode")
def open_link(body: LinkToOpen) -> WithDocument:
    """The document that a link holds."""
    return WithDocument(document=decode_fragment(body.url.rpartition("#")[2]))
