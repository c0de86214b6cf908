"""The ways that this package compiles a function with Numba: on first use, keeping the machine code on disk."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., object])

_OPTIONS = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: F) -> F:
    """For a function that allocates no array. It then counts no references, and compiles faster."""
    return cast(F, njit(**_OPTIONS, _nrt=False)(function))


def compiled_allocating(function: F) -> F:
    return cast(F, njit(**_OPTIONS)(function))
