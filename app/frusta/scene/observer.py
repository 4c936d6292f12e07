"""Where the observer stands when it frames the camera and the scene."""

import math

import numpy as np

from frusta.camera.model import Camera
from frusta.camera.poses import Orbit
from frusta.camera.projections import Perspective, Viewport
from frusta.geometry.transforms import bounding_box, box_corners
from frusta.scene.document import ObserverOrbit
from frusta.scene.staging import Scene
from frusta.scene.wireframe import wireframe_of


def observer_orbit(scene: Scene) -> ObserverOrbit:
    """The document's own orbit or, with none, one from behind the camera's left shoulder."""
    document = scene.document
    if document.observer.orbit is not None:
        return document.observer.orbit
    points = [scene.corners, box_corners(wireframe_of(scene).box)]
    if scene.camera_set is not None and document.cameras is not None:
        points.append(scene.camera_set.glyphs(document.cameras)[0])
    box = bounding_box(np.concatenate(points))
    radius = math.dist(box[:3], box[3:]) / 2 or 1.0
    right, _, back = scene.camera.optics.forward @ scene.camera.rules.world_axes
    return ObserverOrbit(
        target=((box[:3] + box[3:]) / 2).tolist(),
        distance=0.85 * radius / math.sin(math.radians(document.observer.fov_y_deg) / 2),
        yaw_deg=round(math.degrees(math.atan2(-right, -back))) - 60,
    )


def observer_camera(scene: Scene, viewport: Viewport) -> Camera:
    """The observer as a camera, for drawing it without a browser."""
    orbit = observer_orbit(scene)
    fov_y_deg = scene.document.observer.fov_y_deg
    return Camera(
        convention=scene.camera.convention,
        pose=Orbit(**orbit.model_dump()),
        projection=Perspective(fov_y_deg=fov_y_deg, near=orbit.distance / 100, far=None),
        viewport=viewport,
    )
