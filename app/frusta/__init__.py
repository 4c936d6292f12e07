"""See what a 3D camera sees, and why. These are the functions that the REST API calls."""

from frusta.camera.batches import cull_boxes, cull_spheres, depth_steps, project, unproject
from frusta.camera.model import Camera
from frusta.camera.readouts import describe, trace
from frusta.errors import InputError

__all__ = [
    "Camera",
    "InputError",
    "cull_boxes",
    "cull_spheres",
    "depth_steps",
    "describe",
    "project",
    "trace",
    "unproject",
]
