"""Worked cases that camera code commonly gets wrong."""

import numpy as np
import pytest
from pydantic import ValidationError
from pytest import approx

import frusta
from tests.cameras import camera, look_at, perspective


def matrix(rows):
    return {"type": "matrix", "clip_from_view": rows}


def intrinsics(f, cx, cy, k1=0):
    distortion = {"model": "opencv", "coefficients": [k1, 0, 0, 0]}
    return {"type": "intrinsics", "fx": f, "fy": f, "cx": cx, "cy": cy, "distortion": distortion}


@pytest.mark.parametrize(
    ("eye", "target", "up"),
    [([3, 12, -4], [3, 2, -4], [0, 1, 0]), ([0, 0, 0], [0.7, 2.1, 3.5], [1, 3, 5])],
)
def test_a_given_up_along_the_view_is_refused(eye, target, up):
    with pytest.raises(ValidationError, match="parallel to the view"):
        camera(pose=look_at(eye, target, up=up))


def test_an_omitted_up_along_the_view_is_replaced():
    view = camera(pose=look_at([3, 12, -4], [3, 2, -4])).view_from_world
    assert view[:3] == approx(np.array([[1, 0, 0, -3], [0, 0, -1, -4], [0, 1, 0, -12]]))


@pytest.mark.parametrize(
    ("depth", "row"), [("0..1", [0, 0, -25 / 24, -25 / 12]), ("1..0", [0, 0, 1 / 24, 25 / 12])]
)
def test_planes_follow_the_depth_range(depth, row):
    rows = [[3**0.5 / 2, 0, 0, 0], [0, 3**0.5, 0, 0], row, [0, 0, -1, 0]]
    subject = camera(matrix(rows), convention={"base": "opengl", "depth": depth})
    planes = frusta.describe(subject)["planes"]
    assert (planes["near"], planes["far"]) == (approx([0, 0, -1, -2]), approx([0, 0, 1, 50]))
    assert not frusta.project(subject, [[0, 0, -1.5], [0, 0, -80]]).visible.any()


def test_an_infinite_far_plane():
    subject = camera(perspective(90, 0.5, None), size=(800, 800))
    rays = frusta.unproject(subject, [[600, 200]], buffer_depth=1)
    assert rays.origins[0] == approx([0.25, 0.25, -0.5])
    assert rays.directions[0] == approx([0.408248, 0.408248, -0.816497], abs=1e-6)
    assert np.isnan(rays.points).all()
    described = frusta.describe(subject)
    assert [name for name, plane in described["planes"].items() if plane is None] == ["far"]
    assert described["corners"]["far"] == [None] * 4


def test_a_far_plane_that_float32_made_infinite():
    stored = camera(perspective(90, 0.01, 1e6)).clip_from_view.astype(np.float32)
    described = frusta.describe(camera(matrix(stored.tolist())))
    assert (described["near"], described["far"]) == (approx(0.01), None)


def test_what_is_behind_the_eye_has_no_pixel():
    traced = frusta.trace(camera(), [1, 0.5, 4])
    assert (traced["clip"][3], traced["pixel"], traced["ndc"]) == (-4, None, None)
    assert frusta.cull_boxes(camera(), [[0.5, -0.5, -4, 1.5, 0.5, 2]]).tolist() == [1]


@pytest.mark.parametrize(
    ("fov", "target", "box"),
    [(90, [0, 0, -1], [11, -1, -30, 30, 1, -5]), (60, [1, 1, -1], [10, 8, -1, 14, 12, 3])],
)
def test_boxes_that_no_single_plane_rejects(fov, target, box):
    subject = camera(perspective(fov, 1, 10), look_at([0, 0, 0], target), (600, 600))
    assert [frusta.cull_boxes(subject, [box], method)[0] for method in ("planes", "exact")] == [
        1,
        0,
    ]


def test_an_orthographic_camera_with_negative_near():
    subject = camera({"type": "orthographic", "half_height": 3, "near": -10, "far": 10})
    traced = frusta.trace(subject, [2, 1.5, 6])
    assert traced["visible"] and traced["ndc"] == approx([0.5, 0.5, -0.6])
    rays = frusta.unproject(subject, [[600, 150]], depth=-7)
    assert np.array(rays)[:, 0] == approx(np.array([[2, 1.5, 10], [0, 0, -1], [2, 1.5, 7]]))


def test_opencv_counts_pixels_from_the_first_centre():
    subject = camera(intrinsics(500, 199.5, 149.5), size=(400, 300), convention="opencv")
    assert subject.clip_from_view[:2, 2] == approx([0, 0])
    resized = frusta.describe(
        camera(matrix(subject.clip_from_view), size=(100, 75), convention="opencv")
    )
    assert (resized["intrinsics"]["cx"], resized["intrinsics"]["cy"]) == approx((49.5, 37))


def test_the_principal_point_shifts_the_right_way():
    subject = camera(intrinsics(500, 460, 240))
    assert subject.clip_from_view[:2] == approx(
        np.array([[1.25, 0, -0.15, 0], [0, 5 / 3, -0.2, 0]])
    )
    assert frusta.project(subject, [[0, 0, -5], [1, 1, -5]]).pixels == approx(
        np.array([[460, 240], [560, 140]])
    )


def test_skew_moves_u_with_the_image_y():
    subject = camera(intrinsics(500, 400, 300) | {"skew": 20}, convention="colmap")
    assert frusta.project(subject, [0, 1, 2]).pixels[0] == approx([410, 550])
    assert frusta.describe(subject)["intrinsics"]["skew"] == approx(20)


def test_earth_sized_coordinates():
    subject = camera(pose=look_at([6378137.2, 0, 2], [6378137.2, 0, 0]))
    assert frusta.project(subject, [6378137.3, 0, 0]).pixels[0] == approx([415, 300], abs=1e-5)


def test_an_oblique_near_plane():
    rows = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 15 / 17, -3 / 17, -100 / 17], [0, 0, -1, 0]]
    subject = camera(matrix(rows), size=(600, 600))
    traced = frusta.trace(subject, [0, 2, -10])
    assert traced["ndc"] == approx([0, 0.2, -0.235294], abs=1e-6)
    back = frusta.unproject(subject, traced["pixel"], buffer_depth=traced["window"][2])
    assert back.points[0] == approx([0, 2, -10])
    corners = frusta.describe(subject)["corners"]
    assert [corner[2] for corner in corners["near"]] == approx([-20, -20, -2.857143, -2.857143])
    assert [corner and corner[2] for corner in corners["far"]] == [
        None,
        None,
        approx(-100),
        approx(-100),
    ]
    assert frusta.project(subject, [0, 0, -1e9]).visible.all()
    assert frusta.cull_boxes(subject, [[-1, -1, -1e9, 1, 1, -1e8]]).tolist() == [2]


def test_distortion_does_not_fold_points_back_in():
    subject = camera(intrinsics(700, 400, 300, -0.25), convention="colmap")
    projected = frusta.project(subject, [[1.9, 0, 1], [1.1548, 0, 1], [1.1546, 0, 1]])
    assert np.isnan(projected.pixels[:, 0]).tolist() == [True, True, False]
    assert not projected.visible.any()
    assert frusta.unproject(subject, [529.675, 300], depth=1).points[0, 0] == approx(
        0.18688, abs=1e-5
    )


@pytest.mark.parametrize(
    ("f", "k1", "pixel", "ideal"),
    [(700, -0.25, [800, 600], [0.713043, 0.534782]), (200, 2, [764.8, 300], [0.8, 0])],
)
def test_undistortion_converges(f, k1, pixel, ideal):
    subject = camera(intrinsics(f, 400, 300, k1), convention="colmap")
    assert frusta.unproject(subject, pixel, depth=1).points[0, :2] == approx(ideal, abs=1e-6)


@pytest.mark.parametrize(
    ("near", "far", "step"), [(0.001, 2000, 5.728), (0.001, 400, 5.728), (0.5, 2000, 0.01145)]
)
def test_only_near_cures_z_fighting(near, far, step):
    assert frusta.depth_steps(camera(perspective(60, near, far)), [310], "unorm24") == approx(
        [step], rel=5e-4
    )


@pytest.mark.parametrize(("depth", "to_stored"), [("0..1", lambda z: 1 - z), ("1..0", lambda z: z)])
def test_a_float_step_reaches_the_next_float(depth, to_stored):
    subject = camera(perspective(60, 0.5, None), convention={"base": "opengl", "depth": depth})
    distances = np.array([0.7, 3, 90, 4000])
    steps = frusta.depth_steps(subject, distances, "float32")
    moved = np.abs(to_stored(0.5 / (distances + steps)) - to_stored(0.5 / distances))
    assert moved == approx(np.spacing(to_stored(0.5 / distances).astype(np.float32)), rel=1e-3)


@pytest.mark.parametrize(
    ("view_x", "projection_x", "face"),
    [(1, 1, "ccw"), (-1, 1, "cw"), (1, -1, "cw"), (-1, -1, "ccw")],
)
@pytest.mark.parametrize("depth", ["-1..1", "1..0"])
def test_a_mirror_flips_winding_and_two_cancel(view_x, projection_x, face, depth):
    edges = {"left": -projection_x, "right": projection_x, "bottom": -1, "top": 1}
    pose = {"type": "matrix", "view_from_world": np.diag([view_x, 1, 1, 1.0])}
    subject = camera(
        {"type": "frustum", **edges, "near": 1, "far": 10},
        pose,
        convention={"base": "opengl", "depth": depth},
    )
    a, b, c = (
        np.array(frusta.trace(subject, point)["ndc"])
        for point in ([0, 0, -5], [1, 0, -5], [0, 1, -5])
    )
    assert np.cross(b - a, c - a)[2] / 2 == approx(0.02 if face == "ccw" else -0.02)
    assert frusta.describe(subject)["front_face"] == face
