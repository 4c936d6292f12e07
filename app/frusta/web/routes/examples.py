"""The built-in examples."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response
from pydantic import BaseModel

from frusta.scene.document import Document
from frusta.scene.examples import DEFAULT_EXAMPLE, examples
from frusta.web.replies import JsonReply
from frusta.web.schema import refused

router = APIRouter(tags=["Examples"])


class ExampleTitle(BaseModel):
    id: str
    title: str


class Example(ExampleTitle):
    document: Document


def example_titles() -> list[dict[str, str]]:
    return [{"id": name, "title": document.title} for name, document in examples().items()]


@router.get("/examples", response_model=list[ExampleTitle])
async def list_examples() -> Response:
    return JsonReply(example_titles())


@router.get("/examples/{id}", response_model=Example, responses=refused(404, "No such example"))
async def get_example(id: Annotated[str, Path(examples=[DEFAULT_EXAMPLE])]) -> Response:
    if (document := examples().get(id)) is None:
        raise HTTPException(404, f"the examples are {', '.join(examples())} (got {id[:50]!r})")
    return JsonReply({"id": id, "title": document.title, "document": document})
