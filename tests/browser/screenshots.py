"""Takes the pictures in docs/images: `make screenshots`."""

import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests import chromium
from tests.browser.driving import Visit
from tests.servers import serving

IMAGES = Path(__file__).parents[2] / "docs/images"
SHOTS = {
    "page": lambda visit: visit.type("near", 172),
    "pipeline": lambda visit: visit.type("near", 120).type("far", 300).tab("Pipeline").press("NDC"),
    "diagnose": lambda visit: visit.example("black-screen"),
}

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        serving("--database", f"sqlite:///{folder}/presets.db") as server,
        sync_playwright() as playwright,
    ):
        browser = chromium.launch(playwright)
        for name, prepare in SHOTS.items():
            page = browser.new_page(viewport={"width": 1500, "height": 900}, color_scheme="dark")
            page.goto(server.announced)
            prepare(Visit(page).settle())
            page.mouse.move(0, 0)
            page.wait_for_timeout(2500)
            page.screenshot(path=(path := IMAGES / f"{name}.png"))
            Image.open(path).save(path, optimize=True)
