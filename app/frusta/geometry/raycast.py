"""Where a ray first meets triangles or points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frusta.geometry.arrays import Floats, blocks


class Ray(NamedTuple):
    """The points origin + t·direction, for t from 0 to `end`."""

    origin: Floats
    direction: Floats
    end: float = np.inf
    # A point is hit from this far off the ray: `radius` + `spread`·t.
    radius: float = 0.0
    spread: float = 0.0


@np.errstate(all="ignore")
def hit_triangles(
    ray: Ray, vertices: NDArray[Any], triangles: NDArray[np.uint32]
) -> tuple[float, int] | None:
    """The t of the first hit on either side of a triangle, and its vertex nearest the hit."""
    # In axes where the ray is the z axis, a hit is a 2D triangle that holds the origin.
    across = np.linalg.svd(ray.direction[None])[2][1:]
    axes = np.vstack([across, ray.direction / (ray.direction @ ray.direction)])
    offset = (axes @ ray.origin)[:, None]
    quadrants = np.empty(len(vertices), dtype=np.uint8)
    for block in blocks(len(vertices)):
        x, y = across @ vertices[block].T - offset[:2]
        quadrants[block] = sum(
            side.view(np.uint8) << i for i, side in enumerate((x > 0, x < 0, y > 0, y < 0))
        )
    best: tuple[float, int] | None = None
    for block in blocks(len(triangles)):
        sides = quadrants.take(triangles[block])
        near = triangles[block][(sides[:, 0] & sides[:, 1] & sides[:, 2]) == 0]
        if not len(near):
            continue
        x, y, z = (axes @ vertices[near.T.ravel()].T - offset).reshape(3, 3, -1)
        weights = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        weights /= weights.sum(axis=0)
        t = (weights * z).sum(axis=0)
        t[~((weights >= -1e-12).all(axis=0) & (t >= 0) & (t <= ray.end))] = np.inf
        first = t.argmin()
        if t[first] < (best[0] if best else np.inf):
            best = float(t[first]), int(near[first, weights[:, first].argmax()])
    return best


@np.errstate(all="ignore")
def hit_points(
    ray: Ray, points: NDArray[Any], world_from_points: Floats
) -> tuple[float, int] | None:
    """The t and index of the point closest to the ray, among those within its reach."""
    axes = np.vstack([np.linalg.svd(ray.direction[None])[2][1:], ray.direction])
    linear = axes @ world_from_points[:3, :3]
    offset = (axes @ (world_from_points[:3, 3] - ray.origin))[:, None]
    best, least = None, 1.0
    for block in blocks(len(points)):
        x, y, t = linear @ points[block].T + offset
        miss = (x * x + y * y) / ((ray.radius + ray.spread * t) ** 2 + 1e-300)
        miss[(t < 0) | (t > ray.end)] = np.inf
        first = int(miss.argmin())
        if miss[first] <= least:
            best, least = (float(t[first]), block.start + first), miss[first]
    return best
