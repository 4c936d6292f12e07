"""The records that COLMAP's text and binary files share."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from frusta.errors import InputError

# qw qx qy qz tx ty tz
Pose: TypeAlias = Sequence[float]
# For each rig and camera, camera-from-rig.
Rigs: TypeAlias = dict[tuple[int, int], Pose]
# The rig, rig-from-world, and each camera with its image.
Frame: TypeAlias = tuple[int, Pose, list[tuple[int, int]]]
IDENTITY: Pose = (1, 0, 0, 0, 0, 0, 0)

# In the order of their numbers: the lens model of Frusta's that holds each, and its parameters.
MODELS: dict[str, tuple[str | None, str]] = {
    "SIMPLE_PINHOLE": ("opencv", "f cx cy"),
    "PINHOLE": ("opencv", "fx fy cx cy"),
    "SIMPLE_RADIAL": ("opencv", "f cx cy k1"),
    "RADIAL": ("opencv", "f cx cy k1 k2"),
    "OPENCV": ("opencv", "fx fy cx cy k1 k2 p1 p2"),
    "OPENCV_FISHEYE": ("fisheye", "fx fy cx cy k1 k2 k3 k4"),
    "FULL_OPENCV": ("opencv", "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6"),
    "FOV": (None, ""),
    "SIMPLE_RADIAL_FISHEYE": ("fisheye", "f cx cy k1"),
    "RADIAL_FISHEYE": ("fisheye", "f cx cy k1 k2"),
    "THIN_PRISM_FISHEYE": (None, ""),
    "RAD_TAN_THIN_PRISM_FISHEYE": (None, ""),
    "SIMPLE_DIVISION": (None, ""),
    "DIVISION": (None, ""),
    "SIMPLE_FISHEYE": ("fisheye", "f cx cy"),
    "FISHEYE": ("fisheye", "fx fy cx cy"),
    "EUCM": (None, ""),
    "EQUIRECTANGULAR": (None, ""),
}


class CameraRecord(NamedTuple):
    model: str
    width: float
    height: float
    parameters: Sequence[float]


class Image(NamedTuple):
    id: int
    pose: Pose
    camera_id: int
    name: str


def parameter_names(camera_id: int, model: str) -> list[str]:
    lens, names = MODELS.get(model, (None, ""))
    if lens is None:
        raise InputError(f"camera {camera_id} has the lens model {model[:50]}, which Frusta lacks")
    return names.split()
