"""Opening files. The work is done in a worker process, which ends when its client leaves."""

import shutil
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import anyio
import anyio.to_thread
import orjson
from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from pydantic import BaseModel, Field
from starlette.types import Receive, Scope, Send

from frusta.camera.model import Camera
from frusta.errors import InputError, printable
from frusta.formats.assumptions import FileAssumption
from frusta.formats.found import LIMITS, MAX_BYTES
from frusta.formats.opened import OpenedGeometry, Skipped
from frusta.formats.opening import EXTENSIONS
from frusta.formats.sources import Source, clean_name, unpack_sources
from frusta.scene.document import AssetId, Document
from frusta.scene.library import MissingAssetError
from frusta.store import Store, StoreUnavailableError
from frusta.web import workers
from frusta.web.file_jobs import import_files
from frusta.web.replies import JsonReply, to_json
from frusta.web.schema import TOO_OFTEN, UNAVAILABLE
from frusta.web.state import StoreDep
from frusta.web.throttles import COUNT_SAVE

NDJSON = "application/x-ndjson"
# Starlette's own limit for a form.
MAX_FILES = 1000
Report: TypeAlias = Callable[[workers.Progress], Awaitable[None]]

router = APIRouter(tags=["Files"])


class NamedCamera(BaseModel):
    name: str
    camera: Camera


class ImportReply(BaseModel):
    cameras: list[NamedCamera] = Field(description="In the file's own world.")
    camera_count: int
    assumptions: list[FileAssumption]
    geometry: list[OpenedGeometry]
    skipped: list[Skipped] = Field(description="What was passed over, and why.")
    document: Document


class ImportLimits(BaseModel):
    extensions: list[str] = Field(description="The files of a folder that are worth sending.")
    limits: dict[str, int] = Field(description="For one import, in all.")


@router.get("/imports/formats", response_model=ImportLimits)
async def formats() -> Response:
    """What `/imports` takes."""
    return JsonReply({"extensions": EXTENSIONS, "limits": {"files": MAX_FILES, **LIMITS}})


@router.post(
    "/imports",
    response_model=ImportReply,
    responses={200: {"content": {NDJSON: {}}}} | TOO_OFTEN | UNAVAILABLE,
    dependencies=[COUNT_SAVE],
    max_body_size=MAX_BYTES + 10**7,
)
async def open_uploads(
    request: Request,
    store: StoreDep,
    files: Annotated[list[UploadFile], File(description="Names may carry relative folders.")] = [],  # noqa: B006
    sources: Annotated[
        AssetId | None, Form(description="In place of `files`: a document's `opened.sources`.")
    ] = None,
    options: Annotated[
        str, Form(description="JSON: a value for each assumption's key.", examples=["{}"])
    ] = "{}",
) -> Response:
    """The cameras and geometry in some files, and a document that shows them.

    With `Accept: application/x-ndjson` the reply is lines of `{"progress", "message"}`, then one
    `{"result"}`, which has no `cameras`, or one `{"detail"}`. Closing the request cancels the work.
    """
    if not files and not sources:
        raise InputError("give at least one file (got none)", "files")
    work = partial(_import, request, store, files or sources or "", _parsed(options))
    if NDJSON in request.headers.get("accept", ""):
        return _ProgressReply(work)
    return Response(await work(None), media_type="application/json")


def _parsed(options: str) -> dict[str, Any]:
    try:
        if isinstance(parsed := orjson.loads(options), dict):
            return parsed
    except orjson.JSONDecodeError:
        pass
    raise InputError(f"must be a JSON object (got {options[:100]!r})", "options")


async def _import(
    request: Request,
    store: Store,
    files: list[UploadFile] | str,
    options: dict[str, Any],
    report: Report | None,
) -> bytes:
    folder = Path(tempfile.mkdtemp(prefix="frusta-"))
    try:
        (assets := folder / "assets").mkdir()
        if isinstance(files, str):
            sources = await anyio.to_thread.run_sync(_kept, store, files)
        else:
            sources = await anyio.to_thread.run_sync(_saved, files, folder)
        job = (sources, options, assets, report is None)
        reply = await workers.run(request, import_files, *job, on_progress=report)
        if report:
            await report(workers.Progress(0.9, "Storing"))
        for asset in list(assets.iterdir()):
            await anyio.to_thread.run_sync(lambda path: store.put_asset(path.read_bytes()), asset)
        return reply
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(partial(shutil.rmtree, folder, ignore_errors=True))


def _kept(store: Store, asset_id: str) -> list[Source]:
    if (data := store.get_asset(asset_id)) is None:
        raise MissingAssetError(asset_id)
    return unpack_sources(data)


def _saved(files: list[UploadFile], folder: Path) -> list[Source]:
    """Copies that a worker can open. They are numbered: an upload's name is never a path."""
    sources = []
    for number, upload in enumerate(files):
        try:
            with (path := folder / str(number)).open("wb") as copy:
                shutil.copyfileobj(upload.file, copy, 2**20)
        except OSError as error:
            raise StoreUnavailableError(f"the upload cannot be kept: {error.strerror}") from error
        upload.file.close()
        sources.append(Source(clean_name((upload.filename or "unnamed")[-1000:]), path))
    return sources


class _ProgressReply(Response):
    def __init__(self, work: Callable[[Report], Awaitable[bytes]]) -> None:
        super().__init__(media_type=NDJSON, headers={"X-Accel-Buffering": "no"})
        del self.headers["content-length"]
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def line(data: bytes, *, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": data + b"\n", "more_body": more})

        async def report(progress: workers.Progress) -> None:
            await line(to_json(progress._asdict()))

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await report(workers.Progress(0, "Starting"))
        try:
            last = b'{"result":%b}' % await self._work(report)
        except (InputError, StoreUnavailableError) as error:
            loc = ["body", *error.loc] if isinstance(error, InputError) else []
            last = to_json({"detail": [{"loc": loc, "msg": printable(str(error))}]})
        await line(last, more=False)
