"""What the page runs on: the live loop, by socket or by POST, and the geometry that it draws."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, HTTPException, Path, Response, WebSocket, WebSocketDisconnect
from pydantic import Field, ValidationError
from starlette.concurrency import run_in_threadpool

from frusta.camera.fields import Model
from frusta.errors import InputError, problems_of
from frusta.scene.camera_set import CameraSet
from frusta.scene.document import CameraSetView, SceneObject
from frusta.scene.library import Library, MissingAssetError
from frusta.scene.live import Turn, play
from frusta.scene.packing import pack
from frusta.store import DatabaseSetupError, StoreUnavailableError
from frusta.web.replies import JsonReply, Refusal, to_json
from frusta.web.schema import example
from frusta.web.state import LibraryDep

router = APIRouter(tags=["The page's own calls"])
_SHORT_MESSAGE_BYTES = 16_384
_BINARY = "application/octet-stream"
_PACKED: dict[int | str, dict[str, Any]] = {
    200: {"content": {_BINARY: {}}},
    404: {"model": Refusal},
}
_EXAMPLE = {"edits": [{"op": "set", "values": {"camera.projection.near": 1}}]}


@router.post("/live", response_model=dict[str, Any])
def live_turn(turn: Annotated[Turn, Body(examples=[_EXAMPLE])], library: LibraryDep) -> Response:
    """Apply edits to a document, and get its frame. The WebSocket at this path does the same.

    This serves the page of the same release; its shapes are no promise to other programs.
    """
    return JsonReply(play(turn, library))


@router.websocket("/live")
async def live_socket(socket: WebSocket, library: LibraryDep) -> None:
    await socket.accept()
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            body = message.get("text") or message.get("bytes") or ""
            await socket.send_text(await _answer(body, library))
    except WebSocketDisconnect:
        pass


async def _answer(body: str | bytes, library: Library) -> str:
    """Quick work stays on the event loop: threads that take turns at the GIL halve its rate."""
    try:
        if len(body) <= _SHORT_MESSAGE_BYTES:
            turn = Turn.model_validate_json(body)
        else:
            turn = await run_in_threadpool(Turn.model_validate_json, body)
        reply = (
            play(turn, library) if turn.is_quick else await run_in_threadpool(play, turn, library)
        )
    except ValidationError as error:
        reply = {"detail": problems_of(error.errors())}
    except InputError as error:
        reply = {"detail": [{"loc": error.loc, "msg": str(error)}]}
    except (StoreUnavailableError, DatabaseSetupError) as error:
        reply = {"detail": [{"loc": [], "msg": str(error)}]}
    return to_json(reply).decode()


@router.get("/meshes/{key}", response_class=Response, responses=_PACKED)
def get_mesh(
    key: Annotated[str, Path(pattern=r"^[a-z0-9]+(-[0-9]{1,9})?$", examples=["cube"])],
    library: LibraryDep,
) -> Response:
    """A mesh as packed arrays. What a key names never changes."""
    name, _, count = key.partition("-")
    try:
        data = library.mesh(SceneObject(mesh=name, count=int(count or 1))).to_bytes()
    except MissingAssetError as error:
        raise HTTPException(404, str(error)) from None
    return Response(
        data, media_type=_BINARY, headers={"Cache-Control": "private, max-age=31536000, immutable"}
    )


class GlyphsBody(Model):
    model_config = example(cameras=None)
    cameras: CameraSetView | None = Field(None, description="The document's `cameras`.")


@router.post("/camera-sets/glyphs", response_class=Response, responses=_PACKED)
def camera_glyphs(body: GlyphsBody, library: LibraryDep) -> Response:
    """The small frusta of an opened set: a corner is at `bases` + size·`reach`, from `origin`."""
    eyes, near_offsets, reach = np.zeros((0, 3)), np.zeros((0, 4, 3)), np.zeros((0, 4, 3))
    if (view := body.cameras) is not None:
        eyes, near_offsets, reach = library.asset(view.asset, CameraSet.from_bytes).glyphs(view)
    origin = np.median(eyes, axis=0) if len(eyes) else np.zeros(3)
    bases = (eyes - origin)[:, None] + near_offsets
    arrays: dict[str, Any] = {
        "origin": origin,
        "bases": bases.astype(np.float32),
        "reach": reach.astype(np.float32),
    }
    return Response(pack({}, arrays), media_type=_BINARY)
