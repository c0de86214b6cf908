"""The `unbraid` command."""

import sys

import typer

from adapters.cli import batch, database, demo, live, models, serve
from disentangler import UnbraidError

app = typer.Typer(help="Separates interleaved chat into conversations.", no_args_is_help=True)
for module in (demo, live, batch, models, database, serve):
    app.add_typer(module.app)


def main() -> None:
    try:
        app()
    except UnbraidError as error:
        sys.exit(f"error: {error}")
