"""Stand-ins for `scipy.special.expit` and `numpy.log` that a compiled loop can vectorise.

They are plain arithmetic, since a call to the C library's `exp` or `log` makes a loop take one
value at a time.
"""

import numpy as np

from .compiling import FUSED, compiled

# Lengths are padded with zeros to a multiple of this, since a loop's remainder is slow.
BLOCK = 8
# A unit is exactly 0 or 1 beyond this input, as in R's nnet. Bundling's trees see the ties.
SATURATION = 15.0
LOG_2 = float(np.log(2))
MANTISSA_BITS = 52
EXPONENT_BIAS = 1023
BITS_OF_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))


@compiled(fastmath=FUSED, forceinline=True)
def logistic(z: float) -> float:
    """1 / (1 + exp(-z)), saturated."""
    # exp(-z) = 2^k exp(r), and for so small an r Padé's ratio of degree 6 is exact to rounding.
    x = min(max(-z, -SATURATION), SATURATION)
    k = np.floor(x * (1 / LOG_2) + 0.5)
    r = x - k * LOG_2
    power = np.int64((np.int32(k) + EXPONENT_BIAS) << MANTISSA_BITS).view(np.float64)
    square = r * r
    even = 665280 + square * (75600 + square * (840 + square))
    odd = r * (332640 + square * (10080 + square * 42))
    value = (even - odd) / (even - odd + power * (even + odd))
    value = 0.0 if z < -SATURATION else value
    return 1.0 if z > SATURATION else value


@compiled(fastmath=FUSED, forceinline=True)
def log(x: float) -> float:
    """The natural logarithm of a positive number that is not subnormal."""
    # x = 2^k m with m near 1, and log m = 2 atanh s, whose series soon ends.
    bits = np.float64(x).view(np.int64)
    k = (bits - BITS_OF_ROOT_HALF) >> MANTISSA_BITS
    m = np.int64(bits - (k << MANTISSA_BITS)).view(np.float64)
    s = (m - 1) / (m + 1)
    t = s * s
    tail = 1 / 11 + t * (1 / 13 + t * (1 / 15 + t * (1 / 17 + t * (1 / 19))))
    series = 1 + t * (1 / 3 + t * (1 / 5 + t * (1 / 7 + t * (1 / 9 + t * tail))))
    return np.int32(k) * LOG_2 + 2 * s * series
