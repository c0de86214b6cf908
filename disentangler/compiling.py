"""The one way that this package compiles a function with Numba."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """Compile on first use and keep the machine code on disk.

    The function must allocate no array. In return it counts no references, which is faster to run and to compile.
    """
    return cast(F, njit(cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False)(function))
