"""The Depth tab: its curves, and the near plane that keeps two surfaces apart."""

import math
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from frusta.camera.batches import depth_steps
from frusta.camera.model import Camera
from frusta.camera.moves import with_depth_range
from frusta.geometry import depth
from frusta.geometry.depth import DepthFormat
from frusta.geometry.rounding import significant
from frusta.scene.staging import Scene

_CURVES: dict[str, tuple[DepthFormat, bool]] = {
    "unorm16": ("unorm16", False),
    "unorm24": ("unorm24", False),
    "float32": ("float32", False),
    "reversed": ("float32", True),
}
_SAMPLES = 120
_ROUND_UP = Context(prec=3, rounding=ROUND_CEILING)


def depth_tab(scene: Scene) -> dict[str, Any]:
    camera, display = scene.camera, scene.document.display
    optics, reversed_z = camera.optics, camera.rules.reversed_buffer
    distance = display.depth_distance or significant(scene.pivot_distance, 3)
    near, far = optics.near_far
    end = far if far is not None and far > 0 else 10 * max(distance, abs(near or 0))
    start = near if near is not None and 0 < near < end else end / 1000
    distances = np.geomspace(start, end, _SAMPLES)
    return {
        "distances": distances,
        "stored": depth.stored_depth(
            depth.clip_depth_at(optics, distances)[0], reversed_z=reversed_z
        ),
        "steps": {
            name: depth.depth_steps(optics, distances, kind, reversed_z=flipped)
            for name, (kind, flipped) in _CURVES.items()
        },
        "curve": "reversed"
        if reversed_z and display.depth_format == "float32"
        else display.depth_format,
        "distance": distance,
        "step": float(depth_steps(camera, distance, display.depth_format)),
        "advice": needed_range(camera, distance, display.depth_gap, display.depth_format),
    }


def depth_buffer(scene: Scene) -> dict[str, Any]:
    """How the camera view stores depth, and the range that it shows from black to white.

    `step` is in z/w: 0 for no rounding, which reversed float is, and -1 for a forward float's.
    """
    display, optics = scene.document.display, scene.camera.optics
    reversed_z = scene.camera.rules.reversed_buffer
    step = depth.UNORM_STEP.get(display.depth_format, 0 if reversed_z else -1)
    reply: dict[str, Any] = {
        "step": step if display.depth_fighting else 0,
        "shown": None,
        "stored": None,
    }
    if display.depth_buffer:
        # Perspective crowds everything into a sliver of 0..1, so the objects' own range is shown.
        z, w = optics.clip_from_world[2:, :3] @ scene.corners.T + optics.clip_from_world[2:, 3:]
        values = np.clip(np.where(w > 0, z / w, 1), 0, 1)
        spread = len(values) and values.min() < values.max()
        shown = np.array([values.min(), values.max()] if spread else [0.0, 1.0])
        shown = shown if reversed_z else shown[::-1]
        reply |= {"shown": shown, "stored": depth.stored_depth(shown, reversed_z=reversed_z)}
    return reply


def needed_range(
    camera: Camera, distance: float, gap: float, depth_format: DepthFormat
) -> dict[str, float | None] | None:
    """The least near that puts a whole step between two surfaces; None if no near does.

    Far comes with it, moved out if it would cut the surfaces off.
    """
    near, far = camera.optics.near_far
    if far is not None and far < distance + gap:
        far = significant(2 * (distance + gap), 2)
    # The coarsest step: a float's is that of the upper half of 0..1.
    step = depth.UNORM_STEP.get(depth_format, 2.0**-24)
    if depth_format == "float32" and camera.rules.reversed_buffer and camera.optics.pinhole:
        # Reversed float is as good with any near.
        needed = near if near is not None and 0 < near < distance else distance / 1000
    elif camera.optics.pinhole is None:
        needed = max(
            (far or 0) - gap / step, near if near is not None and near < distance else -math.inf
        )
    else:
        needed = 1 / (gap / (step * distance * (distance + gap)) + (1 / far if far else 0))
    needed = float(_ROUND_UP.create_decimal(repr(needed)))
    try:
        tried = float(depth_steps(with_depth_range(camera, needed, far), distance, depth_format))
    except ValueError:
        return None
    return {"near": needed, "far": far, "step": tried} if tried <= gap else None
