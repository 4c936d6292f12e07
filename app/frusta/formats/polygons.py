"""Cutting polygons into triangles, and keeping only the vertices that those use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from frusta.geometry.arrays import Floats, runs

# Clipping ears costs a Python step for each corner; past this many in a file, fans have to do.
_MOST_CLIPPED = 50_000
_MOST_CORNERS = 1000


def triangulated(
    positions: NDArray[Any], corners: NDArray[Any], counts: NDArray[Any]
) -> NDArray[Any]:
    """(T, 3) triangles, in order, for polygons whose corners are listed end to end."""
    if (counts == 3).all():
        return corners.reshape(-1, 3)
    each, starts = np.maximum(counts - 2, 0), np.cumsum(counts) - counts
    second, polygon = runs(starts + 1, each), np.repeat(np.arange(len(counts)), each)
    triangles = np.stack([corners[starts[polygon]], corners[second], corners[second + 1]], axis=1)
    # A fan that leaves its polygon has a triangle that faces the other way.
    a, b, c = (positions[column] for column in triangles.T)
    normals = np.cross(b - a, c - a)
    normal = np.stack([np.bincount(polygon, part, len(counts)) for part in normals.T], axis=1)
    concave = np.unique(polygon[np.einsum("ij,ij->i", normals, normal[polygon]) < 0])
    concave, firsts = concave[counts[concave] <= _MOST_CORNERS], np.cumsum(each) - each
    for index in concave[np.cumsum(counts[concave]) <= _MOST_CLIPPED]:
        ring = corners[starts[index] :][: counts[index]]
        ears = _ears(positions[ring], normal[index])
        triangles[firsts[index] :][: each[index]] = ring[ears]
    return triangles


def renumber(triangles: NDArray[Any], first: int = 0) -> NDArray[Any]:
    """Number the vertices that some triangles use from `first`, and return their old numbers."""
    low, high = int(triangles.min()), int(triangles.max())
    if high - low > 4 * triangles.size:
        used, places = np.unique(triangles, return_inverse=True)
        triangles[:] = places + first
        return used
    triangles -= low
    is_used = np.zeros(high - low + 1, bool)
    is_used[triangles] = True
    triangles[:] = (np.cumsum(is_used) + (first - 1))[triangles]
    return np.asarray(np.flatnonzero(is_used) + low)


def _ears(points: Floats, normal: Floats) -> list[list[int]]:
    axis = int(np.abs(normal).argmax())
    flat = points[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * points[:, (axis + 2) % 3]
    ring, ears, at, tries = list(range(len(points))), [], 0, 8 * len(points)
    while len(ring) > 2:
        ear = [ring[(at + step) % len(ring)] for step in range(3)]
        starts = flat[ear]
        edges = np.conj(flat[[*ear[1:], ear[0]]] - starts)
        others = flat[ring][:, None] - starts
        covers = ((edges * others).imag >= 0).all(axis=1) & (others != 0).all(axis=1)
        # A polygon that crosses itself may have no ear, and is then cut anywhere.
        if (tries := tries - 1) < 0 or (
            (edges[0] * (starts[2] - starts[0])).imag >= 0 and not covers.any()
        ):
            ears.append(ear)
            ring.remove(ear[1])
        at += 1
    return ears
