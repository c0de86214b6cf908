"""The pages' templates and static files."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

STATIC = Path(__file__).parent / "static"
IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)


def static_text(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


@cache
def modules(entry: str) -> tuple[str, ...]:
    """The names of all that a script imports, each after its own imports, and then the script's."""
    imported = (name for direct in IMPORT.findall(static_text(entry)) for name in modules(direct))
    return tuple(dict.fromkeys([*imported, entry]))


@cache
def templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
