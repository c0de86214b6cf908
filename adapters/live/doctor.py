"""Checks everything that `unbraid run` depends on, and changes nothing."""

import os
from collections.abc import AsyncIterator, Mapping

from adapters.discord.doctor import examine_discord
from adapters.live.findings import Finding
from adapters.slack.doctor import examine_slack
from bot.config import Config, load_tokens
from bot.events import Channel
from disentangler import UnbraidError, load_model
from storage.channels import all_channels
from storage.database import Database


async def examine(config: Config, environment: Mapping[str, str]) -> AsyncIterator[Finding]:
    """One failure does not hide the next."""
    watched: list[Channel] = []
    for checks in (_model(config), _database(config, watched), _platforms(config, environment, watched)):
        async for finding in _reported(checks):
            yield finding


async def _reported(checks: AsyncIterator[Finding]) -> AsyncIterator[Finding]:
    try:
        async for finding in checks:
            yield finding
    except UnbraidError as error:
        yield Finding(False, str(error))


async def _model(config: Config) -> AsyncIterator[Finding]:
    yield Finding(True, f"Model: {load_model(config.model).kind} loads.")


async def _database(config: Config, watched: list[Channel]) -> AsyncIterator[Finding]:
    path = config.database_path.absolute()
    nearest = next(filter(os.path.exists, (path, *path.parents)))
    if not os.access(nearest, os.W_OK):
        raise UnbraidError(f"{nearest}: this user cannot write there. Change its owner, or set `database`.")
    if nearest != path:
        yield Finding(True, f"Database: {path} will be created by `unbraid run`.")
        return
    async with Database.open(path, create=False) as database:
        await database.check()
        watched += [row.channel for row in await database.read(all_channels) if row.watched]
    yield Finding(True, f"Database: {path} is sound. Channels watched: {len(watched)}.")


async def _platforms(
    config: Config, environment: Mapping[str, str], watched: list[Channel]
) -> AsyncIterator[Finding]:
    tokens = load_tokens(environment)
    platforms = []
    if tokens.discord:
        platforms.append(examine_discord(config.discord, tokens, watched))
    if tokens.slack_bot:
        platforms.append(examine_slack(config.slack, tokens, watched))
    for checks in platforms:
        async for finding in _reported(checks):
            yield finding
