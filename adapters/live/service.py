"""Runs the bot on each platform that has tokens, until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Protocol

from adapters.discord.client import DiscordConnection
from adapters.live.health import serve_health
from adapters.slack.app import SlackConnection
from bot.app import Bot
from bot.config import Config, Tokens

log = logging.getLogger(__name__)


class Connection(Protocol):
    @property
    def name(self) -> str: ...

    async def serve(self) -> None:
        """Stay connected. Raises UnbraidError if the platform refuses for good."""

    async def is_up(self) -> bool: ...

    async def stop(self) -> None: ...


def configure_logging(level: str) -> None:
    # The SDKs stay at warnings: below that they log whole payloads, tokens and message text included.
    threshold = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=max(threshold, logging.WARNING)
    )
    for package in ("adapters", "bot", "storage"):
        logging.getLogger(package).setLevel(threshold)


async def run(config: Config, tokens: Tokens) -> None:
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C, which cancels this task.
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with Bot.open(config) as bot:
        connections: list[Connection] = []
        if tokens.discord:
            connections.append(DiscordConnection(bot, config.discord, tokens))
        if tokens.slack_bot:
            connections.append(SlackConnection(bot, config.slack, tokens))
        await serve(bot, connections, stop, config.health.port)
    log.info("Stopped.")


async def serve(bot: Bot, connections: Sequence[Connection], stop: asyncio.Event, port: int = 0) -> None:
    """Return when `stop` is set; raise when a connection fails for good."""

    async def connected() -> dict[str, bool]:
        return {connection.name: await connection.is_up() for connection in connections}

    tasks: list[asyncio.Task[object]] = []
    try:
        async with serve_health(port, bot, connected) if port else nullcontext():
            tasks += [asyncio.create_task(connection.serve()) for connection in connections]
            tasks.append(asyncio.create_task(stop.wait()))
            for finished in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                finished.result()
    finally:
        # Cancelling is not enough: discord.py swallows it while a shard reconnects.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*(connection.stop() for connection in connections))
        await asyncio.gather(*tasks, return_exceptions=True)
