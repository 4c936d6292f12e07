"""How long decode and diagnose take, and how quickly junk is refused."""

import statistics
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from fastapi.testclient import TestClient

from bench.timing import times_ms
from frusta.camera.model import Camera
from frusta.scene.document import MAX_PASTE_CHARS
from frusta.settings import Settings
from frusta.web.app import create_app

BOX = [-1, -1, -1, 1, 1, 1]


def pastes(step: int) -> dict[str, str]:
    """New numbers at each step, so that no cache helps."""
    eye = [3 + step / 7, 2, 5]
    pose = {"type": "look_at", "eye": eye, "target": [0, 0, 0]}
    camera = Camera.model_validate({"convention": "vulkan", "pose": pose})
    view, lens = camera.view_from_world, camera.clip_from_view
    return {
        "sound pair": f"{view!r}\n{lens!r}",
        "transposed view": f"view = {view.T!r}\nproj = {lens!r}",
        "inverted view": f"view = {np.linalg.inv(view)!r}\nproj = {lens!r}",
        "view-projection": repr(lens @ view),
        "calls, box past far": f"gluPerspective(60,1.5,0.1,2) gluLookAt({eye[0]},2,5,0,0,0,0,1,0)",
    }


def median_ms(calls: list[Callable[[], object]]) -> float:
    return statistics.median(times_ms(call, 1)[0] for call in calls)


def main() -> None:
    with TemporaryDirectory() as folder:
        app = create_app(Settings(database=f"sqlite:///{folder}/presets.db"))
        with TestClient(app, base_url="http://127.0.0.1") as client:

            def post(path: str, status: int, **body: object) -> None:
                assert client.post(f"/api/v1/{path}", json=body).status_code == status

            texts = [pastes(step) for step in range(41)]
            print(f"{'median ms, through the app':32}{'decode':>8}{'diagnose':>10}")
            for name in texts[0]:
                decode = median_ms([partial(post, "decode", 200, text=t[name]) for t in texts])
                calls = [partial(post, "diagnose", 200, text=t[name], box=BOX) for t in texts]
                print(f"{name:32}{decode:8.1f}{median_ms(calls):10.1f}")
            junk = (
                np.random.default_rng(0).integers(32, 127, 10**6, dtype=np.uint8).tobytes().decode()
            )
            for name, size, status in (
                ("a megabyte", 10**6, 413),
                ("the limit", MAX_PASTE_CHARS, 422),
            ):
                refusal = partial(post, "decode", status, text=junk[:size])
                print(f"{'junk, ' + name:32}{median_ms([refusal] * 5):8.1f}")


if __name__ == "__main__":
    main()
