"""Saying the same camera in another form or convention."""

from typing import Any, Literal

import numpy as np

from frusta.camera import forms
from frusta.camera.conventions import ConventionChoice
from frusta.camera.convert import convert
from frusta.camera.fields import Model, affine_from_rows
from frusta.camera.model import Camera
from frusta.errors import InputError
from frusta.geometry.rounding import significant
from frusta.geometry.transforms import length, transform_points
from frusta.scene.document import Document
from frusta.scene.edits.objects import carried
from frusta.scene.staging import Scene


class ChangeForm(Model):
    op: Literal["form"]
    part: Literal["pose", "projection"]
    form: str

    def apply(self, scene: Scene) -> Document:
        camera, distance = scene.document.camera, significant(scene.pivot_distance, 12)
        if self.form not in (forms.POSE_FORMS if self.part == "pose" else forms.PROJECTION_FORMS):
            raise InputError(f"there is no {self.part} form {self.form[:50]!r}")
        if self.part == "pose":
            pose = forms.pose_as(self.form, camera.optics.world_from_view, camera.rules, distance)
            return scene.document.replace(camera=camera.replace(pose=pose))
        projection = forms.projection_as(self.form, camera, distance)
        return scene.document.replace(camera=camera.replace(projection=projection))


def not_kept(before: Camera, after: Camera) -> list[str]:
    """What a change of form altered, in words."""
    lost = [] if forms.same_pose(before, after) else ["the pose's scale, shear or mirror"]
    if forms.same_projection(before, after):
        return lost
    old, new = before.optics, after.optics
    (left, right, bottom, top), now = forms.window_of(before, 1), forms.window_of(after, 1)
    was_shifted = abs(left + right) + abs(bottom + top) > 1e-9 * abs(right - left)
    ratio, ratio_now = (
        abs((w[1] - w[0]) / (w[3] - w[2])) for w in ((left, right, bottom, top), now)
    )
    (old_near, old_far), (new_near, new_far) = old.near_far, new.near_far
    checks = {
        "the lens distortion": old.lens != new.lens,
        "the off-centre shift": was_shifted
        and abs(now.left + now.right) + abs(now.bottom + now.top) < 1e-12,
        "the non-square pixels": not np.isclose(ratio, ratio_now, rtol=1e-9),
        "the skew": bool(old.clip_from_view[0, 1]) and not new.clip_from_view[0, 1],
        "the flip": (right < left, top < bottom) != (now.right < now.left, now.top < now.bottom),
        "the tilt of the near plane": bool(old.clip_from_view[2, :2].any()),
        "the near plane": not np.isclose(old_near or 0, new_near or 0, rtol=1e-9),
        "the far plane": not np.isclose(old_far or np.inf, new_far or np.inf, rtol=1e-9),
    }
    lost += [name for name, changed in checks.items() if changed]
    switched = (old.pinhole is None) != (new.pinhole is None)
    return lost if lost or switched else ["the rest of the matrix"]


class ChangeConvention(Model):
    """Convert the camera, and carry everything else along so that the picture stays."""

    op: Literal["convention"]
    to: ConventionChoice
    world: Literal["keep", "convert"]

    def apply(self, scene: Scene) -> Document:
        document = scene.document
        converted = convert(document.camera, self.to, self.world)
        new_from_old, observer = converted.new_world_from_old_world, document.observer
        if (new_from_old == np.eye(4)).all():
            same_up = converted.camera.rules.world == document.camera.rules.world
            observer = observer if same_up else observer.replace(orbit=None)
            return document.replace(camera=converted.camera, observer=observer)

        unit = length(new_from_old[:3, 0])
        changes: dict[str, Any] = {}
        if (orbit := observer.orbit) is not None:
            target = transform_points(new_from_old, np.array(orbit.target)).tolist()
            orbit = orbit.replace(target=target, distance=orbit.distance * unit)
        if (view := document.cameras) is not None:
            matrix = new_from_old @ affine_from_rows(view.world_from_file)
            changes["cameras"] = view.replace(
                world_from_file=matrix.tolist(), size=view.size * unit
            )
        display = document.display
        distance = display.depth_distance and display.depth_distance * unit
        return document.replace(
            camera=converted.camera,
            objects=[carried(item, new_from_old) for item in document.objects],
            observer=observer.replace(orbit=orbit),
            display=display.replace(depth_gap=display.depth_gap * unit, depth_distance=distance),
            # Their numbers belong to the old axes and unit.
            controls=(),
            **changes,
        )
