"""Boxes and spheres against a convex volume of six planes, bounded or not."""

import numpy as np

from frusta.errors import InputError
from frusta.geometry.arrays import Bytes, Floats, blocks, product
from frusta.geometry.frustum import CORNER_PLANES, EDGE_PLANES, normalize_planes

OUTSIDE, INTERSECTS, INSIDE = 0, 1, 2
STATE_NAMES = ("outside", "intersects", "inside")
_BLOCK = 8192


@np.errstate(all="ignore")
def cull_boxes(outer: Floats, inner: Floats, boxes: Floats, *, exact: bool) -> Bytes:
    """Classify (N, 6) boxes. What is not out of `outer` or wholly in `inner` intersects."""
    states = np.empty(len(boxes), dtype=np.uint8)
    # A box is inside a plane if it does not reach past the same plane turned round.
    reach = np.vstack([_reach_rows(outer), -_reach_rows(-inner)])
    limits = -np.concatenate([outer[:, 3], inner[:, 3]])[:, None]
    size = min(len(boxes), _BLOCK)
    bounds, reached, passed = (
        np.empty((6, size)),
        np.empty((6, size)),
        np.empty((6, size), np.bool_),
    )
    for block in blocks(len(boxes), _BLOCK):
        size = block.stop - block.start
        bounds, reached, passed = bounds[:, :size], reached[:, :size], passed[:, :size]
        bounds[:] = boxes[block].T
        if not np.less_equal(bounds[:3], bounds[3:], out=passed[:3]).all():
            index = block.start + int(passed[:3].all(axis=0).argmin())
            got = boxes[index].tolist()
            raise InputError(f"a box's min must not exceed its max (got {got})", "boxes", index)
        kept, inside = (
            np.logical_and.reduce(
                np.greater_equal(product(reach[six], bounds, reached), limits[six], out=passed)
            ).view(np.uint8)
            for six in (slice(6), slice(6, 12))
        )
        np.add(kept, kept & inside, out=states[block])
    if exact and len(unsure := np.flatnonzero(states == INTERSECTS)):
        planes = _silhouette_planes(outer)
        reach, limits = _reach_rows(planes), -planes[:, 3:]
        for block in blocks(len(unsure), _BLOCK):
            chosen = unsure[block]
            states[chosen] = (product(reach, boxes.take(chosen, axis=0).T) >= limits).all(axis=0)
    return states


def _reach_rows(planes: Floats) -> Floats:
    """Rows that, times a box, give normal·corner for the corner farthest along each normal."""
    return np.hstack([np.minimum(planes[:, :3], 0), np.maximum(planes[:, :3], 0)])


def _silhouette_planes(planes: Floats) -> Floats:
    """The other planes that can separate an axis-aligned box from the volume.

    By the separating axis theorem they run through an edge and along an axis, or through a corner
    and across an axis. Each is a positive mix of the planes that meet there, so no corner need
    exist, and an unbounded volume is no special case.
    """
    first, second = planes[EDGE_PLANES[:, 0]], planes[EDGE_PLANES[:, 1]]
    edge, axis = np.nonzero(first[:, :3] * second[:, :3] < 0)
    along = first[edge] * np.abs(second[edge, axis, None]) + second[edge] * np.abs(
        first[edge, axis, None]
    )
    # Rows of the adjugate: the mix of a corner's three normals that leaves only one axis.
    triples = planes[CORNER_PLANES]
    a, b = triples[:, [1, 2, 0], :3], triples[:, [2, 0, 1], :3]
    adjugate = a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]
    corner, axis = np.nonzero((adjugate > 0).all(axis=1) | (adjugate < 0).all(axis=1))
    across = np.einsum("ij,ijk->ik", np.abs(adjugate[corner, :, axis]), triples[corner])
    return np.vstack([along, across])


@np.errstate(all="ignore")
def cull_spheres(outer: Floats, inner: Floats, spheres: Floats, *, exact: bool) -> Bytes:
    """Classify (N, 4) spheres, as `cull_boxes` does boxes."""
    states = np.empty(len(spheres), dtype=np.uint8)
    outer, inner = normalize_planes(outer), normalize_planes(inner)
    for block in blocks(len(spheres), _BLOCK):
        centres, radii = spheres[block, :3].T, spheres[block, 3].astype(np.float64)
        if radii.min() < 0:
            index, got = block.start + int(radii.argmin()), radii.min()
            raise InputError(f"a radius must not be negative (got {got:g})", "spheres", index)
        distances = outer[:, :3] @ centres + outer[:, 3:]
        kept = np.logical_and.reduce(distances >= -radii)
        inside = (inner[:, :3] @ centres + inner[:, 3:] >= radii).all(axis=0)
        if exact and len(unsure := np.flatnonzero(kept & (distances < 0).any(axis=0))):
            gaps_squared = _squared_gaps(outer[:, :3], distances[:, unsure])
            kept[unsure] = gaps_squared <= radii[unsure] ** 2
        np.add(kept, kept & inside, out=states[block], dtype=np.uint8)
    return states


def _squared_gaps(normals: Floats, distances: Floats) -> Floats:
    """How far points are from the volume's edges and corners, given their (6, N) plane distances.

    Where the step to an edge or corner is a positive mix of its normals, its length is a lower
    bound on the distance to the volume, and the nearest feature attains it.
    """
    gaps = np.zeros(distances.shape[1])
    for meeting in (EDGE_PLANES, CORNER_PLANES):
        gram = normals[meeting] @ normals[meeting].transpose(0, 2, 1)
        solvable = np.linalg.det(gram) > 1e-15
        shortfall = -distances[meeting[solvable]]
        mix = np.linalg.inv(gram[solvable]) @ shortfall
        bounds = np.where((mix >= 0).all(axis=1), (mix * shortfall).sum(axis=1), 0)
        gaps = np.maximum(gaps, bounds.max(axis=0, initial=0))
    return gaps
