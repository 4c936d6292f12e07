"""Turns what the readers found into assets, and a document that shows them."""

import math
import posixpath
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from frusta.analysis.pose_readings import sample
from frusta.camera.conventions import CONVENTIONS
from frusta.camera.forms import window_of
from frusta.camera.model import Camera
from frusta.camera.poses import Orbit
from frusta.camera.projections import Perspective
from frusta.formats.assumptions import FileAssumption
from frusta.formats.found import Calibration, CameraFile, Found, MeshFile
from frusta.formats.sources import blame, pack_sources
from frusta.geometry.arrays import Floats
from frusta.geometry.rounding import significant
from frusta.geometry.transforms import affine, bounding_box
from frusta.scene.camera_set import Body, CameraSet, inverted
from frusta.scene.document import (
    MAX_ASSUMPTIONS,
    Assumption,
    CameraSetView,
    Display,
    Document,
    OpenedFiles,
    SceneObject,
)
from frusta.scene.edits.objects import carried

_MOST_SKIPPED = 200
MAX_KEPT_BYTES = 64 * 2**20


class OpenedGeometry(BaseModel):
    name: str
    asset: str
    vertices: int
    triangles: int = Field(description="0 for a point cloud.")
    parts: int
    box: list[float] = Field(description="Min xyz, then max xyz.")


class Skipped(BaseModel):
    name: str
    reason: str


class Opened(NamedTuple):
    camera_set: CameraSet | None
    assumptions: list[FileAssumption]
    geometry: list[OpenedGeometry]
    skipped: list[Skipped]
    document: Document


def assemble(found: Found, put_asset: Callable[[bytes], str]) -> Opened:
    _keep_one_world(found)
    files, meshes = found.cameras, found.meshes
    box = bounding_box(np.reshape([m.mesh.box for m in meshes], (-1, 3))) if meshes else None
    camera_set = view = None
    if files:
        near, far, size = _fitted(files, meshes, box)
        camera_set = _camera_set(files, near, far)
        view = CameraSetView(asset="0" * 64, index=0, size=size)
        with blame(files[0].source):
            camera = camera_set.camera(view, 0, camera_set.convention)
        view = view.replace(asset=put_asset(camera_set.to_bytes()))
    else:
        assert box is not None
        camera = _framing(box, next((m.convention for m in meshes if m.convention), "opengl"))
    geometry = [
        OpenedGeometry(
            name=name,
            asset=put_asset(mesh.to_bytes()),
            vertices=len(mesh.positions),
            triangles=len(mesh.triangles),
            parts=len(mesh.part_starts),
            box=mesh.box.tolist(),
        )
        for _, name, mesh, _ in meshes
    ]
    assumptions = found.assume()
    first = files[0].source if files else meshes[0].source
    is_model = (files[0].convention if files else meshes[0].convention) == "colmap"
    objects = tuple(
        SceneObject(name=posixpath.basename(item.name)[-200:], mesh=item.asset) for item in geometry
    )
    if not objects and not any(file.posed for file in files):
        objects = (_test_card(camera),)
    document = Document(
        title=((is_model and first.extension != ".json" and first.folder) or first.name)[-200:],
        camera=camera,
        objects=objects,
        cameras=view,
        opened=_opened_files(found, assumptions, put_asset) if assumptions else None,
        display=Display(tab="cameras" if files or assumptions else "matrices"),
    )
    skipped = [Skipped(name=name, reason=why) for name, why in found.skipped[:_MOST_SKIPPED]]
    return Opened(camera_set, assumptions, geometry, skipped, document)


def _opened_files(
    found: Found, assumptions: list[FileAssumption], put_asset: Callable[[bytes], str]
) -> OpenedFiles:
    used = sorted(found.used, key=lambda source: source.name)
    small = sum(source.size for source in used) <= MAX_KEPT_BYTES
    return OpenedFiles(
        assumptions=tuple(
            Assumption(**each.model_dump(exclude={"files"}))
            for each in assumptions[:MAX_ASSUMPTIONS]
        ),
        options=dict(found.assume.options),
        sources=put_asset(pack_sources(used)) if small else None,
    )


def _test_card(camera: Camera) -> SceneObject:
    """A bare calibration has nothing to look at, so it gets a board that shows its lens."""
    left, right, *_ = window_of(camera, 1)
    width = 0.9 * min(abs(right - left), 3)
    ahead = affine(np.eye(3) * width, (0, 0, -1))
    board = SceneObject(name="Checkerboard", mesh="checkerboard")
    return carried(board, camera.optics.world_from_view @ ahead)


def _keep_one_world(found: Found) -> None:
    """Reconstructions in different folders seldom share coordinates, so only one is shown."""
    counts: dict[str, int] = {}
    for file in found.cameras:
        if file.posed:
            counts[file.source.folder] = counts.get(file.source.folder, 0) + len(file.names)
    if len(counts) < 2:
        return
    folders = sorted(counts, key=lambda name: (name.count("/") + bool(name), -counts[name], name))
    choices = {f"{name}/": f"{name or '.'} ({counts[name]:,} cameras)" for name in folders}
    first = next(file.source for file in found.cameras if file.source.folder == folders[0])
    message = "Several folders hold poses, each perhaps in a world of its own."
    chosen = found.assume.choice(first, "world", "Poses from", message, choices | {"all": "All"})
    others = {name for name in folders if chosen not in ("all", f"{name}/")}
    for name in sorted(others):
        found.skip(f"{name or '.'}/", "its poses may be in another world than those shown")
    found.cameras = [f for f in found.cameras if not (f.posed and f.source.folder in others)]
    found.meshes = [
        m for m in found.meshes if not (m.convention == "colmap" and m.source.folder in others)
    ]


def _camera_set(files: list[CameraFile], near: float, far: float | None) -> CameraSet:
    bodies, index = list[Body](), list[int]()
    for file in files:
        rows: dict[Any, int] = {}
        with blame(file.source):
            for body in file.bodies:
                if (row := rows.setdefault(body, len(bodies))) == len(bodies):
                    if isinstance(body, Calibration):
                        body = body.body(file.convention, near, far)
                    body.internal_matrix  # noqa: B018 (refused here, with the file's name)
                    bodies.append(body)
                index.append(row)
    main = max(files, key=lambda file: len(file.names))
    return CameraSet.build(
        main.convention,
        [name for file in files for name in file.names],
        np.concatenate([file.poses for file in files]),
        bodies,
        index,
        stored_inverse=main.stored_inverse,
    )


def _fitted(
    files: list[CameraFile], meshes: list[MeshFile], box: Floats | None
) -> tuple[float, float | None, float]:
    """Near, far and the size of a glyph. With no geometry there is nothing for far to fit."""
    poses, convention = np.concatenate([file.poses for file in files]), files[0].convention
    eyes = poses[:, :, 3]
    spread = math.dist(*np.quantile(eyes, [0.05, 0.95], axis=0))
    # Eyes that differ only by rounding are one place.
    spread = spread if spread > 1e-9 * np.abs(eyes).max() else 0.0
    near, far, reach = min(0.1, spread / 100 or 0.1), None, spread or 1.0
    if box is not None:
        points = np.concatenate([sample(m.mesh, 2000 // len(meshes)) for m in meshes])
        some = poses[:: -(-len(poses) // 100)]
        distances = np.linalg.norm(some[:, None, :, 3] - points, axis=2)
        typical = float(np.median(distances)) or 1.0
        near = min(typical / 100, max(distances.min() / 4, typical / 1e4))
        # If the poses turn out to be inverted, near must not hide the scene from where they are.
        axes = CONVENTIONS[convention].view_from_internal
        other = np.median(np.linalg.norm(inverted(some @ axes.T)[:, None, :, 3] - points, axis=2))
        near = min(near, max(other / 100, 1e-9 * typical))
        farthest = np.linalg.norm(np.maximum(abs(eyes - box[:3]), abs(eyes - box[3:])), axis=1)
        far, reach = _round(max(1.1 * farthest.max(), 2 * typical, 1e-20)), max(spread, typical)
    return _round(max(near, 1e-25)), far, _round(max(0.15 * reach / len(eyes) ** (1 / 3), 1e-25))


def _framing(box: Floats, convention: str) -> Camera:
    centre = (box[:3] + box[3:]) / 2
    radius = max(math.dist(box[:3], box[3:]) / 2 or 1.0, 1e-9 * np.abs(centre).max(), 1e-20)
    distance = _round(2.8 * radius)
    return Camera(
        convention=convention,
        pose=Orbit(target=tuple(centre.tolist()), distance=distance, yaw_deg=30, pitch_deg=20),
        projection=Perspective(fov_y_deg=45, near=_round(radius / 2), far=_round(4.5 * radius)),
    )


def _round(length: float) -> float:
    return significant(length, 2)
