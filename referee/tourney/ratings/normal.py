"""Computes the normal and Student's distributions on arrays, without the cost of importing scipy."""

import math

import numpy as np

from tourney.ratings.model import Floats

Z_95 = 1.959963984540054
_FAR_TAIL = -25.0


def cdf(x: Floats) -> Floats:
    doubled = map(math.erfc, (x / -math.sqrt(2)).ravel().tolist())
    return np.fromiter(doubled, np.float64, x.size).reshape(x.shape) / 2


def hazard(x: Floats) -> Floats:
    """Return pdf(x) / cdf(x), also where both underflow (by Abramowitz and Stegun 26.2.12)."""
    near, far = np.maximum(x, _FAR_TAIL), np.minimum(x, _FAR_TAIL)
    ratio = np.exp(-near * near / 2) / (math.sqrt(2 * math.pi) * cdf(near))
    inverse = 1 / (far * far)
    series = -far * (1 + inverse * (1 - inverse * (2 - 10 * inverse)))
    return np.asarray(np.where(x > _FAR_TAIL, ratio, series))


def z_from_t(t: Floats, freedom: Floats) -> Floats:
    """Return the normal deviate with the same tail as `t` (Wallace 1959). It needs 4 degrees of freedom."""
    return np.copysign(np.sqrt(freedom * np.log1p(t * t / freedom)), t) * _shrinkage(freedom)


def t_from_z(z: Floats | float, freedom: Floats) -> Floats:
    """Return the value of Student's t with the same tail as a positive normal deviate."""
    return np.sqrt(freedom * np.expm1((z / _shrinkage(freedom)) ** 2 / freedom))


def _shrinkage(freedom: Floats) -> Floats:
    return (8 * freedom + 1) / (8 * freedom + 3)
