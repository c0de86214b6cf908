"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from adapters.cli.options import ModelOption
from disentangler import DEFAULT_MODEL

SAMPLE_CHAT = Path(__file__).with_name("sample_chat.json")

app = typer.Typer()


@app.command()
def demo(
    model: ModelOption = DEFAULT_MODEL,
    speed: Annotated[
        float,
        typer.Option(
            min=0, metavar="FACTOR", help="1 takes about 20 seconds on a terminal; 0 does not wait."
        ),
    ] = 1,
) -> None:
    """Watch a fictional chat come apart in the live pipeline. Needs no token or network."""
    import asyncio

    from adapters.cli.demo_show import play

    asyncio.run(play(SAMPLE_CHAT, model, speed))
