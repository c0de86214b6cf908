"""Feeds messages that come from no platform through the live pipeline."""

from collections.abc import Sequence

from bot.app import Bot
from bot.events import Channel
from disentangler import Assignment, Message


async def replay(bot: Bot, channel: Channel, messages: Sequence[Message]) -> list[Assignment | None]:
    """Store a channel's next messages in one transaction, whether or not it is watched.

    A repeated message gives its stored assignment; one that was deleted or opted out gives None.
    """
    return await bot.pipeline.write(bot.pipeline.sorter.replay, channel, messages)
