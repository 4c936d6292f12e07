"""Puts the application together."""

from importlib.metadata import version

from fastapi import FastAPI

from frusta.scene.library import Library
from frusta.settings import Settings
from frusta.web.replies import REFUSALS, install_error_handlers
from frusta.web.routes import (
    analysis,
    examples,
    export,
    geometry,
    imports,
    links,
    live,
    pages,
    presets,
    previews,
)

API = "/api/v1"
MAX_BODY_BYTES = 1_000_000


def create_app(settings: Settings | None = None) -> FastAPI:
    app = FastAPI(title="Frusta", version=version("frusta"), max_body_size=MAX_BODY_BYTES)
    app.state.settings = settings or Settings()
    app.state.library = Library()
    install_error_handlers(app)
    for routes in (geometry, live, analysis, export, examples, links, presets, previews, imports):
        app.include_router(routes.router, prefix=API, responses=REFUSALS)
    app.include_router(pages.router)
    return app
