"""The commands that run and set up the live bot."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from disentangler import UnbraidError

app = typer.Typer()

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", help="The configuration file. Default: config.toml here, if there is one."),
]


@app.command()
def run(file: ConfigFile = None) -> None:
    """Run the Discord bot, the Slack bot or both, by which tokens are set.

    Tokens come from DISCORD_TOKEN, and from SLACK_BOT_TOKEN with SLACK_APP_TOKEN.
    """
    import asyncio

    from bot.config import load_config, load_tokens

    config, tokens = load_config(file), load_tokens(os.environ)

    from adapters.live import service

    service.configure_logging(config.log_level)
    asyncio.run(service.run(config, tokens))


@app.command()
def doctor(file: ConfigFile = None) -> None:
    """Check the configuration, model, database, tokens, intents, scopes and permissions."""
    import asyncio

    from adapters.live.doctor import examine
    from bot.config import load_config

    async def report() -> int:
        problems = 0
        async for finding in examine(load_config(file), os.environ):
            typer.secho(
                "ok      " if finding.ok else "problem ", fg="green" if finding.ok else "red", nl=False
            )
            typer.echo(finding.text)
            problems += not finding.ok
        return problems

    if problems := asyncio.run(report()):
        raise UnbraidError(f"Problems found: {problems}. Each has its remedy above.")


@app.command()
def slack_manifest() -> None:
    """Print the manifest from which a workspace creates its Slack app."""
    from adapters.slack.manifest import manifest

    typer.echo(json.dumps(manifest(), indent=2))
