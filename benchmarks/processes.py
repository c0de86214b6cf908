"""Times whole processes."""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory. Linux counts the parent's at the time of the start too, so keep that small."""


def python(*arguments: object) -> Usage:
    # An installed package has its bytecode at hand.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e6)


def unbraid(*arguments: object) -> Usage:
    return python("-m", "adapters.cli", *arguments)


def scale_argument(description: str | None) -> float:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the size of the input")
    return float(parser.parse_args().scale)
