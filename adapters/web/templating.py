"""The pages' templates and static files."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

STATIC = Path(__file__).parent / "static"


@cache
def templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
