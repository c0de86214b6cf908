import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from adapters.cli import run
from adapters.cli.reference import reference


def test_the_command_reference_is_current():
    page = Path(__file__).parents[3] / "docs/cli.md"
    assert page.read_text("utf-8") == reference(), "Run: python -m adapters.cli.reference > docs/cli.md"


def test_version(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"unbraid {metadata.version('unbraid')}\n"


@pytest.mark.parametrize(
    ("raised", "status", "lines"),
    [
        (KeyboardInterrupt(), 130, 0),
        (MemoryError(), 1, 1),
        (OSError(28, "Full"), 1, 1),
        (KeyError("a\nb"), 1, 1),
    ],
)
def test_nothing_ends_in_a_traceback(monkeypatch, capsys, raised, status, lines):
    def fail(*_):
        raise raised

    monkeypatch.delenv("UNBRAID_DEBUG", raising=False)
    monkeypatch.setattr("adapters.cli.batch.open_feeds", fail)
    assert run(["convert", "anything"]) == status
    assert len(capsys.readouterr().err.splitlines()) == lines


def test_starting_up_imports_nothing_heavy():
    script = "import sys, adapters.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    heavy = {
        "aiosqlite",
        "asyncio",
        "discord",
        "fastapi",
        "joblib",
        "numba",
        "rich",
        "scipy",
        "sklearn",
        "slack_sdk",
    }
    assert not heavy & set(loaded.split())
