"""Starts the real server and a real browser, for the benchmark and the tests."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from playwright.sync_api import Browser, sync_playwright

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def serving(data: Path, *options: str, environment: Mapping[str, str] | None = None) -> Iterator[str]:
    """Runs `unbraid serve` on a free port, and gives its address."""
    command = [
        str(Path(sysconfig.get_path("scripts"), "unbraid")),
        "serve",
        "--port",
        "0",
        "--data",
        str(data),
        *options,
    ]
    variables = {**os.environ, "UNBRAID_API_KEYS": "", **(environment or {})}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as server:
        assert server.stderr
        try:
            greeting = server.stderr.readline()
            if not (address := re.search(r"http://[^/]+", greeting)):
                raise RuntimeError(f"The server did not start: {greeting}")
            Thread(target=_relay, args=[server.stderr], daemon=True).start()
            yield address[0]
        finally:
            server.terminate()
            server.wait()


def _relay(log: Iterable[str]) -> None:
    for line in log:
        sys.stderr.write(line)


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_OFFLINE)
