"""Bringing in a camera from elsewhere: a link, a paste or an opened set."""

from typing import Literal

import numpy as np

from frusta.camera.batches import unproject
from frusta.camera.fields import AffineRows, Flag, Model
from frusta.camera.forms import denoised
from frusta.camera.model import Camera
from frusta.errors import InputError
from frusta.geometry.rounding import significant
from frusta.scene.document import Document, Index, Reading, SceneObject
from frusta.scene.links import decode_fragment
from frusta.scene.staging import Scene


class OpenLink(Model):
    op: Literal["open_link"]
    fragment: str

    def apply(self, scene: Scene) -> Document:
        return decode_fragment(self.fragment)


class Paste(Model):
    """Take a decoded or mended camera, and the model matrix that came with it."""

    op: Literal["paste"]
    camera: Camera
    text: str | None = None
    world_from_object: AffineRows | None = None
    # If not, the camera gets a new document, with a cube to look at.
    keep_scene: Flag = True

    def apply(self, scene: Scene) -> Document:
        document = scene.document if self.keep_scene else Document()
        objects = list(document.objects)
        if self.world_from_object is not None:
            objects = objects or [SceneObject(name="Cube")]
            number = document.selection.object if document.selection else 0
            objects[number] = objects[number].replace(matrix=self.world_from_object)
        elif not self.keep_scene and _has_no_view(self.camera):
            # The eye would be inside a cube at the origin.
            objects = [_cube_in_view(self.camera)]
        display = document.display.replace(
            tab="diagnose", fit_to_pane=False, use_model=True, use_view=True, use_projection=True
        )
        observer = document.observer.replace(orbit=None)
        return document.replace(
            camera=self.camera,
            pasted=self.text,
            objects=objects,
            display=display,
            observer=observer,
        )


def _has_no_view(camera: Camera) -> bool:
    """As when a projection is pasted alone. A faulty view keeps its matrix, even the identity."""
    return camera.pose.type != "matrix" and np.allclose(camera.view_from_world, np.eye(4))


def _cube_in_view(camera: Camera) -> SceneObject:
    near, far = camera.optics.near_far
    depth = max(5, 5 * (near or 0))
    if far is not None and depth > far / 2:
        depth = ((near or 0) + far) / 2
    size = np.array([camera.viewport.width, camera.viewport.height])
    points = unproject(camera, size * [[0.5, 0.5], [0.5, 0.75]], depth=depth).points
    if points is None or not np.isfinite(points).all():
        return SceneObject(name="Cube")
    side = significant(float(np.linalg.norm(points[1] - points[0])), 1) or 1.0
    position = denoised(points[0], side * 1e12)
    return SceneObject(name="Cube", position=position, euler_deg=(25, 35, 0), scale=(side,) * 3)


class ChooseCamera(Model):
    """Look through one of the opened cameras, or read all their poses another way."""

    op: Literal["choose_camera"]
    index: Index | None = None
    reading: Reading | None = None

    def apply(self, scene: Scene) -> Document:
        document, view = scene.document, scene.document.cameras
        if scene.camera_set is None or view is None:
            raise InputError("no cameras are open")
        index = (view.index or 0) if self.index is None else self.index
        if index >= len(scene.camera_set):
            raise InputError(f"there is no camera {index}: the set has {len(scene.camera_set)}")
        view = view.replace(index=index, reading=self.reading or view.reading)
        return document.replace(
            cameras=view,
            camera=scene.camera_set.camera(view, index, document.camera.convention),
            display=document.display.replace(fit_to_pane=False),
            observer=document.observer.replace(orbit=None) if self.reading else document.observer,
        )
