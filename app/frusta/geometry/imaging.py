"""From points in the world to pixels."""

from typing import NamedTuple

import numpy as np

from frusta.geometry.arrays import BLOCK, Bools, Floats, blocks
from frusta.geometry.frustum import NEAR
from frusta.geometry.optics import EDGE_SLACK, Optics

# OpenCV's camera axes from the internal ones, and back.
OPENCV_FROM_VIEW = np.diag([1.0, -1.0, -1.0, 1.0])


class Projected(NamedTuple):
    pixels: Floats
    """(N, 2); NaN for a point that has no pixel."""
    depth: Floats
    """(N,) signed distances along the forward axis."""
    visible: Bools
    """(N,) between near and far, and on the image."""


@np.errstate(all="ignore")
def project(optics: Optics, points: Floats, corner_px: float = 0.0) -> Projected:
    """Project (N, 3) points. `corner_px` is the coordinate of the image's top-left corner."""
    count = len(points)
    pixels, depth, visible = np.empty((2, count)), np.empty(count), np.empty(count, dtype=np.bool_)
    shift = np.array([[1, 0, corner_px], [0, 1, corner_px], [0, 0, 1]])
    matrix = _rows(optics, shift)
    linear, offset = np.ascontiguousarray(matrix[:, :3]), matrix[:, 3:]
    after_lens = None if optics.lens is None else shift @ optics.pixel_from_distorted
    size_px = np.array([[optics.width_px], [optics.height_px]])
    low_px, high_px = corner_px - size_px * EDGE_SLACK, corner_px + size_px * (1 + EDGE_SLACK)
    nearest, farthest = _depth_limits(optics)
    scratch = np.empty((len(matrix), min(count, BLOCK)))
    tests = np.empty((6, scratch.shape[1]), dtype=np.bool_)

    for block in blocks(count):
        size = block.stop - block.start
        rows, passed, uv = scratch[:, :size], tests[:, :size], pixels[:, block]
        np.matmul(linear, points[block].T, out=rows)
        rows += offset
        w = rows[2]
        depth[block] = rows[3] if len(rows) > 3 else w
        if len(rows) > 3:
            np.greater_equal(rows[4:], 0, out=passed[4:])
        else:
            np.greater_equal(w, nearest, out=passed[4])
            np.less_equal(w, farthest, out=passed[5])
        _keep_positive(w)
        if optics.lens is None:
            np.divide(rows[:2], w, out=uv)
        else:
            assert after_lens is not None
            rows[:2] /= w
            _apply_homography(after_lens, *optics.lens.distort(rows[0], rows[1]), out=uv)
        np.greater_equal(uv, low_px, out=passed[:2])
        np.less_equal(uv, high_px, out=passed[2:4])
        np.logical_and.reduce(passed, axis=0, out=visible[block])
    return Projected(pixels.T, depth, visible)


def _rows(optics: Optics, shift: Floats) -> Floats:
    """The linear functions of a world point that projection needs: u·w, v·w and w first.

    Usually w is the depth, and near and far are limits on it. If not, three more rows give the
    depth and the distances from the two planes.
    """
    image_from_view = OPENCV_FROM_VIEW[:3] if optics.lens else shift @ optics.pixel_from_view
    rows = image_from_view @ optics.view_from_world / optics.view_units_per_world_unit
    z_row, w_row = optics.clip_from_view[2:].tolist()
    if w_row == [0, 0, -1, 0] and z_row[:2] == [0, 0] and z_row[2] >= 0 and z_row[3] > 0:
        return rows
    depth_row = -optics.view_from_world[2] / optics.view_units_per_world_unit
    return np.vstack([rows, depth_row, optics.outer_planes[NEAR:]])


def _depth_limits(optics: Optics) -> tuple[float, float]:
    near, far = optics.near_far
    noise = 1e-15 * sum(map(abs, optics.eye.tolist()))
    return (near or 0) * (1 - EDGE_SLACK) - noise, (far or np.inf) * (1 + EDGE_SLACK) + noise


def _keep_positive(w: Floats) -> None:
    """Turn what is not positive into NaN. A masked write would stall on mixed signs."""
    if not w.min() > 0:
        positive = np.maximum(w, 0)
        w *= np.divide(positive, positive, out=positive)


def _apply_homography(homography: Floats, x: Floats, y: Floats, out: Floats) -> None:
    for row, (a, b, c) in zip(out, homography[:2].tolist(), strict=True):
        np.multiply(x if a else y, a or b, out=row)
        if a and b:
            row += y * b
        row += c
    if homography[2].tolist() != [0, 0, 1]:
        w = x * homography[2, 0] + y * homography[2, 1] + homography[2, 2]
        _keep_positive(w)
        out /= w
