"""Adding, copying and removing objects."""

from typing import Any, Literal

import numpy as np

from frusta.camera.fields import Model
from frusta.camera.forms import denoised, unmirrored
from frusta.errors import InputError
from frusta.geometry import rotations
from frusta.geometry.arrays import Floats
from frusta.geometry.rounding import significant
from frusta.geometry.transforms import affine, length, nearest_orthogonal, transform_points
from frusta.scene.builtin_meshes import builtin_mesh
from frusta.scene.document import (
    BUILT_IN_MESHES,
    OBJECT_EULER_ORDER,
    Document,
    Index,
    SceneObject,
    Selection,
)
from frusta.scene.staging import Scene


def carried(item: SceneObject, new_from_old: Floats) -> SceneObject:
    """The object after a move, turn, mirror or even scale of its world."""
    if item.matrix is not None:
        return item.replace(matrix=(new_from_old @ item.world_from_object).tolist())
    turn = nearest_orthogonal(new_from_old[:3, :3])
    rotation = unmirrored(turn @ rotations.from_euler(item.euler_deg, OBJECT_EULER_ORDER), 1)
    # A mirror is no rotation, so it goes into the sign of the x scale.
    stretch = length(new_from_old[:3, 0]) * np.array([np.sign(np.linalg.det(turn)), 1, 1])
    position, scale = transform_points(new_from_old, np.array(item.position)), stretch * item.scale
    return item.replace(
        position=denoised(position, length(position)),
        euler_deg=denoised(rotations.to_euler(rotation, OBJECT_EULER_ORDER), 180),
        scale=denoised(scale, np.abs(scale).min()),
    )


def _with_added(document: Document, item: SceneObject) -> Document:
    selection = Selection(object=len(document.objects))
    return document.replace(objects=(*document.objects, item), selection=selection)


def _item(document: Document, number: int) -> SceneObject:
    if number >= len(document.objects):
        raise InputError(f"there is no object {number}")
    return document.objects[number]


class AddObject(Model):
    """Upright, where the camera is looking, and sized to be seen."""

    op: Literal["add"]
    mesh: Literal[BUILT_IN_MESHES]  # type: ignore[valid-type]

    def apply(self, scene: Scene) -> Document:
        optics, distance = scene.camera.optics, scene.pivot_distance
        count = 100 if self.mesh == "city" else 1
        box = builtin_mesh(self.mesh, count).box
        scale = significant(distance / 5 / (box[3:] - box[:3]).max(), 1)
        # Each lands a little aside, so as not to hide the one before.
        aside = (len(scene.objects) + 1) % 3 - 1
        spot = optics.eye + distance * (optics.forward + optics.right * aside / 4)
        position: Any = denoised(spot, distance * 1e12)
        item = SceneObject(
            name=self.mesh.capitalize(), mesh=self.mesh, count=count, scale=(scale,) * 3
        )
        return _with_added(
            scene.document, carried(item, affine(scene.camera.rules.world_axes, position))
        )


class CopyObject(Model):
    op: Literal["copy"]
    number: Index

    def apply(self, scene: Scene) -> Document:
        item, distance = _item(scene.document, self.number), scene.pivot_distance
        aside = denoised(scene.camera.optics.right * distance / 4, distance * 1e12)
        return _with_added(scene.document, carried(item, affine(translation=aside)))


class RemoveObject(Model):
    op: Literal["remove"]
    number: Index

    def apply(self, scene: Scene) -> Document:
        document = scene.document
        _item(document, self.number)
        objects = document.objects[: self.number] + document.objects[self.number + 1 :]
        # Controls name objects by their place in the list, which no longer holds.
        controls = tuple(c for c in document.controls if '"objects.' not in c.model_dump_json())
        return document.replace(objects=objects, selection=None, controls=controls)
