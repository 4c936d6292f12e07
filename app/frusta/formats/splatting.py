"""3D Gaussian Splatting's cameras.json: camera-to-world in OpenCV's axes, with centred images."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, RootModel

from frusta.formats.found import Calibration, Found
from frusta.formats.sources import Source
from frusta.formats.trees import Record, Triple


class _Camera(Record):
    img_name: str | None = None
    width: float
    height: float
    position: Triple
    rotation: Annotated[list[Triple], Field(min_length=3, max_length=3)]
    fx: float
    fy: float
    # Some forks keep the principal point.
    cx: float | None = None
    cy: float | None = None

    @property
    def calibration(self) -> Calibration:
        cx = self.width / 2 if self.cx is None else self.cx
        cy = self.height / 2 if self.cy is None else self.cy
        return Calibration(self.width, self.height, self.fx, self.fy, cx, cy)


class _File(RootModel[list[_Camera]]):
    pass


def matches(tree: Any) -> bool:
    first = tree[0] if isinstance(tree, list) and tree else None
    return isinstance(first, dict) and len(first.keys() & {"img_name", "rotation", "fx"}) > 1


def read(tree: list[Any], source: Source, found: Found) -> None:
    found.spend("cameras", len(tree))
    cameras = _File.model_validate(tree).root
    rotations, positions = [c.rotation for c in cameras], [c.position for c in cameras]
    found.add_cameras(
        source,
        "colmap",
        [camera.img_name or f"camera {index}" for index, camera in enumerate(cameras)],
        np.dstack([rotations, positions]),
        [camera.calibration for camera in cameras],
    )
