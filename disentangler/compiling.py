"""How this package compiles with Numba: on first use, keeping the machine code on disk."""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from secrets import randbits
from typing import TypeVar, cast
from zlib import crc32

from numba import njit
from numba.core import bytecode, event

F = TypeVar("F", bound=Callable[..., object])

_OPTIONS = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
_SOURCES = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))

# Numba tells the versions of a function apart by a counter that each process starts from 1. Kept code for
# `standard` and for `semantic` could then share names, and a process that loads both would mix them up.
bytecode.FunctionIdentity._unique_ids = count(randbits(60))


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells someone at a terminal why the first run pauses."""

    told = False

    def on_start(self, _: object) -> None:
        if not self.told and sys.stderr.isatty():
            print("Compiling the model for this computer, once only ...", file=sys.stderr)
        self.told = True

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())


def compiled(function: F) -> F:
    """For a function that allocates no array. It then counts no references, and compiles faster."""
    return _compile(function, _nrt=False)


def compiled_allocating(function: F) -> F:
    return _compile(function)


def _compile(function: F, **options: bool) -> F:
    # Numba names the kept code after the function, and would miss a change in another file that it calls.
    function.__qualname__ += f"_{_SOURCES:x}"
    return cast(F, njit(**_OPTIONS, **options)(function))
