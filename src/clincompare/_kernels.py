"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's `njit`, cached on disk where a folder can be written.

    A kernel frees the interpreter's lock, so that a busy worker can still notice a stop.
    """

    def compile_(function: Callable[..., Any]) -> Any:
        try:
            return njit(function, cache=True, nogil=True, **options)
        except RuntimeError:  # No writable folder: each process compiles for itself.
            return njit(function, nogil=True, **options)

    return compile_
