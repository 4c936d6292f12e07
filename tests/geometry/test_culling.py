"""Exact culling against linear programming and least squares."""

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

import frusta
from frusta.geometry.transforms import box_corners
from tests.cameras import camera, look_at, perspective, random_camera

OBLIQUE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 15 / 17, -3 / 17, -100 / 17], [0, 0, -1, 0]]


def subjects():
    rng = np.random.default_rng(11)
    pose = look_at([2, 3, 4], [-1, 0.5, 0], up=[0.3, 1, 0.2])
    general = np.array(OBLIQUE) + rng.normal(0, 0.08, (4, 4))
    return {
        "perspective": camera(perspective(50, 2, 25), pose),
        "axis-aligned": camera(perspective(70, 1, 15)),
        "infinite": camera(perspective(40, 3, None), pose),
        "orthographic": random_camera(rng, "unreal", "orthographic"),
        "off-axis": random_camera(rng, "opencv", "frustum"),
        "oblique": camera({"type": "matrix", "clip_from_view": OBLIQUE}, pose),
        "general": camera({"type": "matrix", "clip_from_view": general}, pose),
    }


def inequalities(subject, world_from_object):
    """Rows that are not negative inside, straight from the convention's clip matrix."""
    x, y, z, w = subject.clip_from_world @ world_from_object
    return np.array(
        [w + x, w - x, w + y, w - y, w - z, w + z if subject.rules.depth == "-1..1" else z]
    )


@pytest.mark.parametrize("name", subjects())
@pytest.mark.parametrize("turned", [False, True])
def test_boxes_agree_with_linear_programming(name, turned):
    rng, subject = np.random.default_rng(5), subjects()[name]
    model = np.eye(4)
    model[:3] += turned * rng.normal(0, 0.4, (3, 4))
    low = rng.uniform(-35, 25, (6000, 3))
    boxes = np.hstack([low, low + rng.uniform(0, 1, (6000, 3)) ** 3 * 30])
    exact, quick = (
        frusta.cull_boxes(subject, boxes, method, model) for method in ("exact", "planes")
    )
    rows = inequalities(subject, model)
    within = (box_corners(boxes) @ rows[:, :3].T + rows[:, 3] >= 0).all(axis=(1, 2))
    assert ((exact == 2) == within).all()
    assert (quick >= exact).all()
    chosen = [np.flatnonzero(mask)[:50] for mask in (exact != quick, exact == 1, quick == 0)]
    assert len(chosen[0]) and len(chosen[1])
    for index in np.concatenate(chosen):
        meets = (
            linprog(
                np.zeros(3), -rows[:, :3], rows[:, 3], bounds=boxes[index].reshape(2, 3).T
            ).status
            == 0
        )
        assert meets == (exact[index] > 0)


@pytest.mark.parametrize("name", subjects())
def test_spheres_agree_with_least_distance(name):
    rng, subject = np.random.default_rng(6), subjects()[name]
    spheres = rng.uniform([-30, -30, -30, 0], [30, 30, 30, 12], (1500, 4))
    exact, quick = (frusta.cull_spheres(subject, spheres, method) for method in ("exact", "planes"))
    assert (exact != quick).any()
    rows = inequalities(subject, np.eye(4))
    for (*centre, radius), state in zip(spheres[quick == 1], exact[quick == 1], strict=True):
        # Lawson and Hanson's least-distance programming.
        system = np.vstack([rows[:, :3].T, -(rows @ [*centre, 1])])
        residual = system @ nnls(system, [0, 0, 0, 1])[0] - [0, 0, 0, 1]
        assert (np.linalg.norm(residual[:3] / residual[3]) <= radius) == (state > 0)


def test_touching_counts_and_a_hair_more_does_not():
    subject = camera(perspective(90, 1, 10), size=(600, 600))
    boxes = [[10, -1, -12, 11, 1, -10], [10.000001, -1, -12, 11, 1, -10], [-1, -1, -10, 1, 1, -1]]
    assert frusta.cull_boxes(subject, boxes).tolist() == [1, 0, 2]


@pytest.mark.parametrize(
    ("f", "model", "coefficients"),
    [
        (500, "opencv", [-0.3, 0.08, 0.01, -0.01]),
        (400, "opencv", [-0.25, 0, 0, 0]),
        (500, "opencv", [0.4, 0, 0, 0]),
        (230, "fisheye", [0.01]),
    ],
)
def test_a_lens_never_culls_what_it_shows_nor_holds_what_it_does_not(f, model, coefficients):
    lens = {
        "fx": f,
        "fy": f,
        "cx": 420,
        "cy": 280,
        "far": 9,
        "distortion": {"model": model, "coefficients": coefficients},
    }
    subject = camera({"type": "intrinsics", **lens})
    points = np.random.default_rng(2).uniform([-12, -12, -10], [12, 12, 1], (60_000, 3))
    visible = frusta.project(subject, points).visible
    states = frusta.cull_boxes(subject, np.hstack([points, points]))
    assert (states[visible] > 0).all()
    assert visible[states == 2].all()
    assert (states == 2).sum() > 0.3 * visible.sum() > 0
    assert (frusta.describe(subject)["planes"]["left"] is None) == (model == "fisheye")


@pytest.mark.parametrize("model", ["opencv", "fisheye"])
@pytest.mark.parametrize("centre", [(492, 599), (666, 607)])
def test_a_fold_that_crosses_the_images_edge_is_culled_soundly(model, centre):
    distortion = {"model": model, "coefficients": [-800]}
    subject = camera(
        {
            "type": "intrinsics",
            "fx": 600,
            "fy": 600,
            "cx": centre[0],
            "cy": centre[1],
            "distortion": distortion,
        }
    )
    points = np.random.default_rng(0).uniform([-0.03, -0.03, -1], [0.03, 0.03, -1], (50_000, 3))
    visible = frusta.project(subject, points).visible
    states = frusta.cull_boxes(subject, np.hstack([points, points]))
    assert visible.any() and (states[visible] > 0).all() and visible[states == 2].all()
