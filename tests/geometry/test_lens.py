import numpy as np
import pytest

from frusta.geometry.lens import opencv_lens


@pytest.mark.parametrize("seed", range(60))
def test_undistort_finds_every_point_short_of_the_fold(seed):
    rng = np.random.default_rng(seed)
    fisheye = seed % 4 == 0
    sizes = [0.2, 0.05, 0.01, 0.002] if fisheye else [0.6, 0.3, 0.02, 0.02, 0.1, 0.3, 0.1, 0.03]
    coefficients = rng.uniform(-1, 1, len(sizes)) * sizes
    lens = opencv_lens(tuple(coefficients[: 4 + seed % 5]), fisheye=fisheye)
    x, y = rng.uniform(-1.5, 1.5, (2, 5000))
    xd, yd = lens.distort(x, y)
    # At the fold itself the inverse is infinitely sensitive, so stay a little inside it.
    kept = ~np.isnan(lens.distort(1.02 * x, 1.02 * y)[0]) & (np.hypot(xd, yd) < 3)
    back_x, back_y = lens.undistort(xd[kept], yd[kept])
    assert kept.any()
    assert np.hypot(back_x - x[kept], back_y - y[kept]).max() < 1e-10


def test_a_pixel_that_no_ray_reaches_has_no_ray():
    lens = opencv_lens((-0.25,), fisheye=False)
    widest = 2 / 3 * (4 / 3) ** 0.5
    x, _ = lens.undistort(np.array([widest - 1e-6, widest + 1e-6, 5]), np.zeros(3))
    assert np.isnan(x).tolist() == [False, True, True]
