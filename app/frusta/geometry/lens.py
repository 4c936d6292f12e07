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
# In ideal units: under 1e-9 px for focal lengths up to 10,000 px.
_TOLERANCE = 5e-14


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
        np.putmask(gain, self._folded(x, y, r2), np.nan)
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
        x2, y2 = x + x, y + y
        shared = gain + p2 * x2 + p1 * y2
        by_r2_x = x * slope + (p2 + s1 + 2 * s2 * r2 if s2 else p2 + s1)
        by_r2_y = y * slope + (p1 + s3 + 2 * s4 * r2 if s4 else p1 + s3)
        return (
            shared + x2 * (by_r2_x + p2),
            y2 * by_r2_x + p1 * x2,
            x2 * by_r2_y + p2 * y2,
            shared + y2 * (by_r2_y + p1),
        )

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
        return self._radius_at(low)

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

    def _unwarp(self, xd: Floats, yd: Floats) -> tuple[Floats, Floats]:
        """Newton's method from a tabulated radial guess, until the residual is gone."""
        with np.errstate(all="ignore"):
            distorted = np.sqrt(xd * xd + yd * yd)
            index = (distorted / (1 + distorted) * (_GUESS_SAMPLES + 1)).astype(np.intp)
            guess = self._radial_inverse.take(index, mode="clip")
            x, y = xd * guess, yd * guess
            found_x, found_y = np.full_like(x, np.nan), np.full_like(y, np.nan)
            active = np.arange(len(x))
            tolerance = _TOLERANCE * np.maximum(distorted, 1)
            for step in range(_MAX_STEPS):
                r2 = x * x + y * y
                gain = self._gain(r2)
                error_x, error_y = self._warp(x, y, r2, gain)
                error_x -= xd
                error_y -= yd
                xx, xy, yx, yy = self._jacobian(x, y, r2, gain)
                determinant = xx * yy - xy * yx
                next_x = x - (yy * error_x - xy * error_y) / determinant
                next_y = y - (xx * error_y - yx * error_x) / determinant
                if step >= 2:
                    # Leaving the unfolded part means that there is no solution in it.
                    lost = self._folded(x, y, r2) | np.isnan(r2)
                    done = (np.abs(error_x) + np.abs(error_y) <= tolerance) & ~lost
                    found_x[active[done]], found_y[active[done]] = next_x[done], next_y[done]
                    going = np.flatnonzero(~(done | lost))
                    if not len(going):
                        break
                    active, xd, yd, tolerance = (
                        active[going],
                        xd[going],
                        yd[going],
                        tolerance[going],
                    )
                    next_x, next_y = next_x[going], next_y[going]
                x, y = next_x, next_y
        return found_x, found_y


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
