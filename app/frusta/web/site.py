"""What the site serves besides the page and the API: static files, /docs and /healthz."""

from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from frusta.locations import STATIC_DIR

# FastAPI's own page starts Swagger UI from an inline script, which the policy forbids.
_DOCS_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Frusta API</title>
<link rel="icon" href="/docs/files/favicon.png">
<link rel="stylesheet" href="/docs/files/swagger-ui.css">
<div id="docs"></div>
<script src="/docs/files/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>
"""
_DOCS_SCRIPT = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#docs", deepLinking: true});'

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz", tags=["Server"])
async def health() -> Health:
    """Answers while the process does. It leaves the database alone, as camera math does."""
    return Health()


@router.get("/docs", include_in_schema=False)
async def docs() -> Response:
    return HTMLResponse(_DOCS_PAGE)


@router.get("/docs/start.js", include_in_schema=False)
async def docs_script() -> Response:
    return Response(_DOCS_SCRIPT, media_type="text/javascript")


class _RevalidatedFiles(StaticFiles):
    """So that a browser never mixes the modules of two releases."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def install_site(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/static", _RevalidatedFiles(directory=STATIC_DIR), "static")
    app.mount("/docs/files", _RevalidatedFiles(packages=[("fastapi_offline", "static")]))
