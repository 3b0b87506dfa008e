"""How a kernel is compiled, so that it rounds alike in every installation.

Numba compiles a function once, and what its options leave open is filled in from whichever caller
came first. That order differs between runs, and the disk cache then keeps the outcome. So:

- Every option that a kernel could inherit is set here.
- A kernel writes `x * x`, never `x ** 2`. Numba shares one routine for powers among all kernels,
  and it is fused with the next addition only if the first kernel to use it allowed that.
- A kernel that may reorder its sums is inlined in any kernel that calls it. Called apart, it sums
  in one order when freshly compiled, and in another from the disk cache.
"""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

# Values of `fastmath`. A product and a sum may become one instruction, which rounds once.
FUSED = {"contract"}
# Sums may also be reordered, which lets them use vector instructions.
REORDERED = {"contract", "reassoc"}

_DEFAULTS: dict[str, Any] = {
    "fastmath": False,
    "forceinline": False,
    "error_model": "numpy",  # No test for zero before a division, which would stop vectorising.
    "nogil": True,  # So that a busy worker can still notice a stop.
}


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's `njit` with these options, cached on disk where a folder can be written."""
    options = _DEFAULTS | options

    def compile_(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_checksum(function):x}"  # It names the file in the cache.
        try:
            return njit(function, cache=True, **options)
        except RuntimeError:  # No writable folder: each process compiles for itself.
            return njit(function, **options)

    return compile_


def _checksum(function: Callable[..., Any]) -> int:
    """Covers this file and the kernels that a function imports, whose changes Numba misses."""
    sources = Path(__file__).read_bytes()
    for value in function.__globals__.values():
        if is_jitted(value) and value.py_func.__module__ != function.__module__:
            sources += Path(inspect.getfile(value.py_func)).read_bytes()
            sources += value.py_func.__qualname__.encode()
    return zlib.crc32(sources)
