"""Edges count as visible at any size and place, and what is past them does not."""

import numpy as np
import pytest

import frusta
from tests.cameras import PROJECTION_TYPES, camera, look_at, perspective, random_projection

LENGTHS = ("near", "far", "left", "right", "bottom", "top", "width", "height")


@pytest.mark.parametrize("kind", PROJECTION_TYPES)
@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
@pytest.mark.parametrize("remoteness", [0, 1e3, 1e7])
def test_corners_are_visible_and_a_hundredth_of_a_pixel_farther_is_not(kind, unit, remoteness):
    rng = np.random.default_rng(0)
    for _ in range(5):
        fields = random_projection(rng, kind, (800, 600))
        fields["far"] *= 10 ** rng.uniform(0, 4)
        target = rng.normal(size=3) * remoteness * unit
        subject = camera(
            {name: value * unit if name in LENGTHS else value for name, value in fields.items()},
            look_at(target + rng.normal(size=3) * unit, target),
        )
        described = frusta.describe(subject)
        corners = np.array(described["corners"]["near"] + described["corners"]["far"])
        assert frusta.project(subject, corners).visible.all()
        assert frusta.cull_boxes(subject, np.hstack([corners, corners])).all()
        beside = [[-0.01, 300], [800.01, 300], [400, -0.01], [400, 600.01]]
        points = frusta.unproject(subject, beside, depth=1.5 * described["near"]).points
        assert not frusta.project(subject, points).visible.any()


@pytest.mark.parametrize("far", [100, 1e9, 3.4e38])
def test_an_orthographic_near_plane_does_not_depend_on_far(far):
    subject = camera({"type": "orthographic", "half_height": 3, "near": 0.1, "far": far})
    points = np.array([[0, 0, -0.1], [0, 0, -0.0999999]])
    described = frusta.describe(subject)
    assert (described["near"], described["planes"]["near"]) == (0.1, [0, 0, -1, -0.1])
    assert described["corners"]["near"][0] == pytest.approx([-4, -3, -0.1], abs=1e-12)
    assert frusta.project(subject, points).visible.tolist() == [True, False]
    assert frusta.cull_boxes(subject, np.hstack([points, points])).tolist() == [2, 0]
    assert np.isnan(frusta.depth_steps(subject, -points[:, 2], "unorm24")).tolist() == [False, True]
    rays = frusta.unproject(subject, [[400, 300]], buffer_depth=0)
    assert rays.origins.tolist() == rays.points.tolist() == [[0, 0, -0.1]]


def test_a_ray_that_misses_an_oblique_near_plane_still_has_points():
    matrix = camera(perspective(), size=(600, 600)).clip_from_view
    matrix[2] = 0, 3, -0.5, -4
    subject = camera({"type": "matrix", "clip_from_view": matrix.tolist()}, size=(600, 600))
    rays = frusta.unproject(subject, [[300, 540]] * 2, depth=[10, -10])
    assert np.isnan(rays.origins).all()
    assert rays.points[0] == pytest.approx([0, -8, -10])
    assert np.isnan(rays.points[1]).all()


@pytest.mark.parametrize(("signs", "face"), [([1, 1, -1, 1], "ccw"), ([-1, 1, -1, 1], "cw")])
def test_reversing_depth_leaves_the_winding(signs, face):
    matrix = np.diag(signs) @ camera().clip_from_view
    subject = camera({"type": "matrix", "clip_from_view": matrix.tolist()})
    assert frusta.describe(subject)["front_face"] == face


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda c: frusta.depth_steps(c, [1], "unorm32"), "format must be one of"),
        (lambda c: frusta.project(c, [[1, 2, 3], [1, 2]]), "points must be an array"),
        (lambda c: frusta.trace(c, [1, 2]), "three numbers"),
        (lambda c: frusta.trace(c, [1, 2, 3], np.eye(4)[:2]), "at least 3"),
        (lambda c: frusta.cull_boxes(c, [], world_from_object=np.tri(4)), "transpose"),
    ],
)
def test_python_refuses_what_the_endpoints_refuse(call, words):
    with pytest.raises(frusta.InputError, match=words):
        call(camera())
