"""Lens distortion: OpenCV's rational model with prism and tilt terms, and its fisheye.

Ideal coordinates are (X/Z, Y/Z) in OpenCV's camera axes. A fisheye first bends them so that their
length is the angle from the axis; from there both models are one polynomial warp.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from frusta.geometry.arrays import Bools, Floats

_RIGHT_ANGLE = math.pi / 2
_WIDEST_RAD = _RIGHT_ANGLE - 1e-7
_FOLD_DIRECTIONS = 96
_GUESS_SAMPLES = 2048
_MAX_STEPS = 60
_USUAL_STEPS = 2
# In ideal units. What is left after so small a move is rounding.
_LAST_MOVE = 1e-9


@dataclass(frozen=True)
class Lens:
    """Polynomials are in r², lowest power first, without their leading 1."""

    fisheye: bool
    numerator: tuple[float, ...]
    denominator: tuple[float, ...] = ()
    tangential: tuple[float, ...] = ()
    prism: tuple[float, ...] = ()
    tilt_rad: tuple[float, ...] = ()

    def sensor_from_distorted(self) -> Floats:
        """The homography of a tilted sensor, which comes between `distort` and K."""
        tilt_x, tilt_y = self.tilt_rad or (0.0, 0.0)
        sx, cx, sy, cy = math.sin(tilt_x), math.cos(tilt_x), math.sin(tilt_y), math.cos(tilt_y)
        return np.array([[cx, 0, 0], [-sx * sy, cy, 0], [sy, -cy * sx, cy * cx]])

    def distort(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Ideal to distorted coordinates; NaN past the fold, where the model turns back."""
        r2 = x * x
        r2 += y * y
        if self.fisheye:
            radius = np.sqrt(r2)
            np.maximum(radius, 1e-150, out=radius)
            angle = np.arctan(radius)
            bend = np.divide(angle, radius, out=radius)
            x, y, r2 = x * bend, y * bend, np.square(angle, out=angle)
        gain = self._gain(r2)
        if (folded := self._folded(x, y, r2)).any():
            np.putmask(gain, folded, np.nan)
        return self._warp(x, y, r2, gain)

    def undistort(self, xd: Floats, yd: Floats) -> tuple[Floats, Floats]:
        """Distorted to ideal coordinates; NaN where no ray short of the fold lands."""
        x, y = self._unwarp(xd, yd)
        return self._unbend(x, y)

    def undistort_or_fold(self, xd: Floats, yd: Floats) -> tuple[Floats, Floats]:
        """As `undistort`, but a point that no ray reaches gets the last ray in its direction."""
        x, y = self._unwarp(xd, yd)
        lost = np.isnan(x)
        direction = np.arctan2(yd[lost], xd[lost])
        radius = self._fold_radius(direction) * (1 - 1e-9)
        x[lost], y[lost] = radius * np.cos(direction), radius * np.sin(direction)
        return self._unbend(x, y)

    def fold_ring(self) -> Floats:
        """(N, 2) ideal points all round, just short of the fold."""
        direction = np.linspace(0, math.tau, 8 * _FOLD_DIRECTIONS, endpoint=False)
        radius = self._fold_radius(direction) * (1 - 1e-9)
        return np.stack(
            self._unbend(radius * np.cos(direction), radius * np.sin(direction)), axis=1
        )

    def _unbend(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        if not self.fisheye:
            return x, y
        angle = np.maximum(np.sqrt(x * x + y * y), 1e-150)
        stretch = np.tan(angle) / angle
        return x * stretch, y * stretch

    def _gain(self, r2: Floats) -> Floats:
        gain = _polynomial(1, self.numerator, r2)
        if self.denominator:
            gain /= _polynomial(1, self.denominator, r2)
        return gain

    def _warp(self, x: Floats, y: Floats, r2: Floats, gain: Floats) -> tuple[Floats, Floats]:
        if not self.tangential:
            return x * gain, y * gain
        p1, p2 = self.tangential
        s1, s2, s3, s4 = self.prism or (0, 0, 0, 0)
        # OpenCV's tangential terms, regrouped as (x, y)·2(p2·x + p1·y) + (p2, p1)·r².
        shared = x * (2 * p2)
        shared += gain
        shared += y * (2 * p1)
        xd = x * shared
        yd = np.multiply(y, shared, out=shared)
        xd += r2 * (p2 + s1 + s2 * r2 if s2 else p2 + s1)
        yd += r2 * (p1 + s3 + s4 * r2 if s4 else p1 + s3)
        return xd, yd

    def _jacobian(self, x: Floats, y: Floats, r2: Floats, gain: Floats) -> tuple[Floats, ...]:
        """The derivatives of `_warp`: xd by x, xd by y, yd by x, yd by y."""
        slope = _derivative(self.numerator, r2)
        if self.denominator:
            slope -= gain * _derivative(self.denominator, r2)
            slope /= _polynomial(1, self.denominator, r2)
        p1, p2 = self.tangential or (0, 0)
        s1, s2, s3, s4 = self.prism or (0, 0, 0, 0)
        # Twice the derivatives of xd and yd by r², and the factor that they share.
        slope *= 2
        by_r2_x, by_r2_y = x * slope, np.multiply(y, slope, out=slope)
        by_r2_x += 2 * (p2 + s1) + 4 * s2 * r2 if s2 else 2 * (p2 + s1)
        by_r2_y += 2 * (p1 + s3) + 4 * s4 * r2 if s4 else 2 * (p1 + s3)
        lean_x, lean_y = x * (2 * p2), y * (2 * p1)
        shared = lean_x + lean_y
        shared += gain
        xx, xy, yx, yy = x * by_r2_x, y * by_r2_x, x * by_r2_y, y * by_r2_y
        xx += np.add(lean_x, shared, out=lean_x)
        yy += np.add(lean_y, shared, out=lean_y)
        xy += np.multiply(x, 2 * p1, out=shared)
        yx += np.multiply(y, 2 * p2, out=shared)
        return xx, xy, yx, yy

    @cached_property
    def _fold_radii(self) -> Floats:
        """Where the warp first stops being one-to-one, in evenly spaced directions."""
        count = _FOLD_DIRECTIONS if self.tangential else 1
        direction = np.arange(count)[:, None] * (math.tau / count)
        rows = np.arange(count)
        low, high = np.zeros(count), np.full(count, _RIGHT_ANGLE)
        for samples in (256, *[16] * (3 if self.tangential else 10)):
            angle = np.linspace(low, high, samples + 1, axis=1)
            radius = self._radius_at(angle)
            x, y, r2 = radius * np.cos(direction), radius * np.sin(direction), radius * radius
            with np.errstate(all="ignore"):
                gain = self._gain(r2)
                xx, xy, yx, yy = self._jacobian(x, y, r2, gain)
                sound = (xx * yy > xy * yx) & (xx + yy > 0) & (gain > 0)
            sound[:, 0], sound[:, -1] = True, False
            first = sound.argmin(axis=1)
            low, high = angle[rows, first - 1], angle[rows, first]
        radii = self._radius_at(low)
        # Where one side folds and another only just does not, their images overlap farther out.
        return np.asarray(np.minimum(radii, 1.2 * radii.min()))

    def _radius_at(self, angle_rad: Floats) -> Floats:
        return angle_rad if self.fisheye else np.tan(np.minimum(angle_rad, _WIDEST_RAD))

    def _fold_radius(self, direction_rad: Floats) -> Floats:
        radii = self._fold_radii
        known = np.arange(len(radii)) * (math.tau / len(radii))
        return np.asarray(
            1 / np.interp(direction_rad, known, 1 / (radii + 1e-300), period=math.tau)
        )

    def _folded(self, x: Floats, y: Floats, r2: Floats) -> Bools:
        folded: Bools = r2 > self._fold_radii.min() ** 2
        if self.tangential and folded.any():
            unsure = np.flatnonzero(folded & (r2 <= self._fold_radii.max() ** 2))
            folded[unsure] = r2[unsure] > self._fold_radius(np.arctan2(y[unsure], x[unsure])) ** 2
        return folded

    @cached_property
    def _radial_inverse(self) -> Floats:
        """Radius over distorted radius for the radial terms alone, at even steps of rd/(1 + rd)."""
        limit = float(self._fold_radii.min())
        angle = np.linspace(0, limit if self.fisheye else math.atan(limit), 4 * _GUESS_SAMPLES)
        radius = self._radius_at(angle) * 0.9999
        distorted = np.maximum.accumulate(radius * self._gain(radius * radius))
        steps = (np.arange(_GUESS_SAMPLES + 1) + 0.5) / (_GUESS_SAMPLES + 1)
        wanted = steps / (1 - steps)
        return np.asarray(np.interp(wanted, distorted, radius) / wanted)

    @cached_property
    def _distorted_limit(self) -> float:
        """No ray lands farther out than this."""
        direction = np.linspace(0, math.tau, 4 * _FOLD_DIRECTIONS)
        radius = self._fold_radius(direction)
        x, y, r2 = radius * np.cos(direction), radius * np.sin(direction), radius * radius
        return 1.001 * float(np.hypot(*self._warp(x, y, r2, self._gain(r2))).max())

    @np.errstate(all="ignore")
    def _unwarp(self, xd: Floats, yd: Floats) -> tuple[Floats, Floats]:
        distorted = np.sqrt(xd * xd + yd * yd)
        index = (distorted / (1 + distorted) * (_GUESS_SAMPLES + 1)).astype(np.intp)
        guess = self._radial_inverse.take(index, mode="clip")
        x, y = self._newton(xd, yd, guess, fenced=False)
        # Close to the fold a full step may jump it. The few that did are tried again, fenced in.
        if len(again := np.flatnonzero(np.isnan(x))):
            again = again[distorted[again] < self._distorted_limit]
            x[again], y[again] = self._newton(xd[again], yd[again], guess[again] / 2, fenced=True)
        return x, y

    def _newton(
        self, xd: Floats, yd: Floats, guess: Floats, *, fenced: bool
    ) -> tuple[Floats, Floats]:
        """Solve from (xd, yd)·guess until nothing moves; NaN for what crosses the fold."""
        x, y = xd * guess, yd * guess
        found, active = np.empty((2, len(x))), np.arange(len(x))
        for step in range(_MAX_STEPS):
            r2 = x * x
            r2 += y * y
            gain = self._gain(r2)
            error_x, error_y = self._warp(x, y, r2, gain)
            error_x -= xd
            error_y -= yd
            # Two steps all but finish most points, so the third can use the second's slopes.
            if step != _USUAL_STEPS:
                xx, xy, yx, yy = self._jacobian(x, y, r2, gain)
                determinant = xx * yy
                determinant -= xy * yx
            move_x, move_y = yy * error_x, xx * error_y
            move_x -= np.multiply(xy, error_y, out=error_y)
            move_y -= np.multiply(yx, error_x, out=error_x)
            x -= np.divide(move_x, determinant, out=move_x)
            y -= np.divide(move_y, determinant, out=move_y)
            if fenced:
                limit = self._fold_radius(np.arctan2(y, x))
                shrink = np.minimum(
                    1, (np.minimum(np.sqrt(r2), limit) + limit) / 2 / np.hypot(x, y)
                )
                x, y = x * shrink, y * shrink
            if step < _USUAL_STEPS:
                continue
            lost = self._folded(x, y, r2) | np.isnan(r2)
            done = (move_x * move_x + move_y * move_y <= _LAST_MOVE**2 * (1 + r2)) & ~lost
            if step == _USUAL_STEPS and done.all():
                return x, y
            found[:, active] = np.where(done, (x, y), np.nan)
            going = np.flatnonzero(~(done | lost))
            if not len(going):
                break
            active, x, y, xd, yd = active[going], x[going], y[going], xd[going], yd[going]
        return found[0], found[1]


@lru_cache(maxsize=64)
def opencv_lens(coefficients: tuple[float, ...], *, fisheye: bool) -> Lens | None:
    """A lens from coefficients in OpenCV's order; None if it changes nothing."""
    if fisheye:
        return Lens(True, _trimmed(coefficients))
    if not any(coefficients):
        return None
    k1, k2, p1, p2, k3, *rest = coefficients + (0.0,) * (14 - len(coefficients))
    denominator, prism, tilt = tuple(rest[:3]), tuple(rest[3:7]), tuple(rest[7:])
    return Lens(
        False,
        _trimmed((k1, k2, k3)),
        _trimmed(denominator),
        (p1, p2) if p1 or p2 or any(prism) else (),
        prism if any(prism) else (),
        tilt if any(tilt) else (),
    )


def _trimmed(coefficients: tuple[float, ...]) -> tuple[float, ...]:
    while coefficients and not coefficients[-1]:
        coefficients = coefficients[:-1]
    return coefficients


def _polynomial(constant: float, coefficients: tuple[float, ...], r2: Floats) -> Floats:
    if not coefficients:
        return np.full_like(r2, constant)
    total = r2 * coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total += coefficient
        total *= r2
    total += constant
    return total


def _derivative(coefficients: tuple[float, ...], r2: Floats) -> Floats:
    first, *rest = [power * k for power, k in enumerate(coefficients, 1)] or [0.0]
    return _polynomial(first, tuple(rest), r2)
