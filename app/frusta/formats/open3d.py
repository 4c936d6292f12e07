"""Open3D's pinhole cameras and trajectories. Its JSON matrices are listed column by column."""

import math
import re
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from frusta.errors import InputError
from frusta.formats.found import Calibration, Found
from frusta.formats.sources import Source
from frusta.formats.tables import ragged
from frusta.formats.trees import Record, Sixteen

_LOG_START = re.compile(r"\s*\d+[ \t]+\d+[ \t]+\d+[ \t]*\n\s*(\S+[ \t]+){3}\S+[ \t]*\n")


class _Intrinsic(Record):
    width: float
    height: float
    intrinsic_matrix: Annotated[list[float], Field(min_length=9, max_length=9)]

    @property
    def calibration(self) -> Calibration:
        k = np.reshape(self.intrinsic_matrix, (3, 3)).T
        return Calibration.of((self.width, self.height), k)


class _Parameters(Record):
    intrinsic: _Intrinsic
    extrinsic: Sixteen


class _Trajectory(Record):
    parameters: list[_Parameters]


def matches(tree: Any) -> bool:
    if not isinstance(tree, dict):
        return False
    inner = tree.get("intrinsic", tree)
    if str(tree.get("class_name")).startswith("PinholeCamera"):
        return True
    k = inner.get("intrinsic_matrix") if isinstance(inner, dict) else None
    # Others use the same key for rows, and often with distortion beside it.
    return isinstance(k, list) and len(k) == 9 and not k[2] and "width" in inner


def read(tree: dict[str, Any], source: Source, found: Found) -> None:
    if "intrinsic_matrix" in tree:
        found.spend("cameras", 1)
        bodies = [_Intrinsic.model_validate(tree).calibration]
        return found.add_cameras(
            source, "open3d", [source.stem], np.eye(4)[None], bodies, posed=False
        )
    listed = tree.get("parameters", [tree])
    # An older trajectory has one intrinsic, and a list of extrinsics.
    if isinstance(many := tree.get("extrinsic"), list) and many and isinstance(many[0], list):
        listed = [{**tree, "extrinsic": matrix} for matrix in many[:1_000_000]]
    found.spend("cameras", len(listed) if isinstance(listed, list) else 0)
    if listed == [tree]:
        cameras = [_Parameters.model_validate(tree)]
    else:
        cameras = _Trajectory.model_validate({"parameters": listed}).parameters
    return found.add_cameras(
        source,
        "open3d",
        _names(source, len(cameras)),
        np.reshape([camera.extrinsic for camera in cameras], (-1, 4, 4)).transpose(0, 2, 1),
        [camera.intrinsic.calibration for camera in cameras],
        stored_inverse=True,
    )


def read_log(source: Source, found: Found) -> None:
    """Poses alone: each is a line of three counters, then four rows."""
    with source.open_text() as file:
        if not _LOG_START.match(file.read(1000)):
            return found.skip(source.name, "it is not a trajectory of 4 × 4 poses")
    lines = list(filter(str.strip, source.text().split("\n")))
    found.spend("cameras", len(lines) // 5)
    values, counts = ragged(lines, "a trajectory")
    wrong = np.flatnonzero(counts != np.resize([3, 4, 4, 4, 4], len(counts)))
    if len(wrong) or len(lines) % 5:
        pose = (wrong[0] if len(wrong) else len(lines)) // 5
        raise InputError(f"pose {pose} must be a line of 3 numbers, then four lines of 4")
    matrices = values.reshape(-1, 19)[:, 3:].reshape(-1, 4, 4)
    direction = found.assume.choice(
        source,
        "pose_direction",
        "Pose direction",
        "The file does not say which way its matrices map.",
        {"camera_to_world": "Camera-to-world", "world_to_camera": "World-to-camera"},
    )
    return found.add_cameras(
        source,
        "open3d",
        _names(source, len(matrices)),
        matrices,
        [_calibration_for(source, found)] * len(matrices),
        stored_inverse=direction == "world_to_camera",
    )


def _calibration_for(source: Source, found: Found) -> Calibration:
    """Intrinsics for bare poses: those of a calibration opened with them, or else assumed."""
    offered = {
        file.source.name: body
        for file in found.cameras
        if not file.posed
        and file.convention != "colmap"
        and isinstance(body := file.bodies[0], Calibration)
    }
    message = "The trajectory has poses but no intrinsics."
    if offered:
        choices = {name: f"From {name}" for name in offered} | {"": "Set here"}
        if name := found.assume.choice(source, "intrinsics_from", "Intrinsics", message, choices):
            return offered[name]
    width, height = found.assume.size(source, message, (640, 480))
    focal_px = width / 2 / math.tan(math.radians(found.assume.fov_x_deg(source, message)) / 2)
    return Calibration(width, height, focal_px, focal_px, (width - 1) / 2, (height - 1) / 2)


def _names(source: Source, count: int) -> list[str]:
    return [source.stem] if count == 1 else [f"{source.stem} {index}" for index in range(count)]
