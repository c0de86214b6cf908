"""One message at a time, through the same live pipeline and database as the bots."""

import asyncio
from contextlib import AsyncExitStack
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response
from msgspec import Meta, Struct

from adapters.exports.limits import MAX_TEXT
from adapters.exports.times import parse_time
from adapters.web.context import Caller, answer
from adapters.web.openapi import described
from adapters.web.options import Options
from bot.app import Bot
from bot.config import Config
from bot.events import Channel, ChannelDeleted, Deleted, Event
from bot.replay import replay
from bot.times import utc_now
from disentangler import Assignment, Message, UnbraidError

router = APIRouter(tags=["One message at a time"])

MAX_BODY = 2 << 20
Id = Annotated[str, Meta(min_length=1, max_length=200)] | int
ChannelName = Annotated[str, Path(max_length=200, description="Any name of yours. First use creates it.")]


class Incoming(Struct, forbid_unknown_fields=True):
    """A channel's next message. `timestamp` is ISO 8601 or seconds since 1970, and defaults to now."""

    id: Id
    author: Id
    text: Annotated[str, Meta(max_length=MAX_TEXT)]
    timestamp: Annotated[str, Meta(max_length=100)] | float | None = None
    name: Annotated[str, Meta(max_length=200, description="The author's display name.")] = ""
    reply_to: Id | None = None
    mentions: Annotated[tuple[Id, ...], Meta(max_length=1000, description="`author` ids.")] = ()
    attachments: Annotated[int, Meta(ge=0, le=1000)] = 0

    def message(self) -> Message:
        try:
            time = utc_now() if self.timestamp is None else parse_time(self.timestamp)
        except ValueError as error:
            raise UnbraidError(f"`timestamp`: {error}.") from error
        reply_to = None if self.reply_to is None else str(self.reply_to)
        mentions = tuple(map(str, self.mentions))
        return Message(
            str(self.id), str(self.author), time, self.text, self.name, reply_to, mentions, self.attachments
        )


class Streams:
    """Opens the database and loads the model when the first message comes."""

    def __init__(self, options: Options) -> None:
        self._config = Config(database=str(options.data / "streams.db"), model=options.model)
        self._stack, self._opening = AsyncExitStack(), asyncio.Lock()
        self._bot: Bot | None = None

    async def bot(self) -> Bot:
        async with self._opening:
            self._bot = self._bot or await self._stack.enter_async_context(Bot.open(self._config))
            return self._bot

    async def close(self) -> None:
        await self._stack.aclose()


@router.post(
    "/stream/{channel}",
    openapi_extra=described(
        Incoming, Assignment, example={"id": "m1", "author": "ada", "text": "How do I undo my last commit?"}
    ),
)
async def assign_message(channel: ChannelName, caller: Caller) -> Response:
    """Stores a message and answers with its conversation. A repeated `id` gets the same answer again."""
    if len(await caller.request.body()) > MAX_BODY:
        raise HTTPException(413, f"The body is over one message's limit of {MAX_BODY >> 20} MB.")
    message = (await caller.body(Incoming)).message()
    (assignment,) = await replay(await _bot(caller), _channel(caller, channel), [message])
    if assignment is None:
        raise HTTPException(410, "The message with this `id` was deleted, and is not stored again.")
    return answer(assignment)


@router.delete("/stream/{channel}/messages/{id}", status_code=204, openapi_extra=described(status=204))
async def erase_message(channel: ChannelName, id: str, caller: Caller) -> None:
    """Erases one message."""
    await _apply(caller, Deleted(_channel(caller, channel), (id,)))


@router.delete("/stream/{channel}", status_code=204, openapi_extra=described(status=204))
async def erase_channel(channel: ChannelName, caller: Caller) -> None:
    """Erases the channel and all its messages."""
    await _apply(caller, ChannelDeleted(_channel(caller, channel)))


def _channel(caller: Caller, name: str) -> Channel:
    return Channel("api", caller.owner, name)


async def _bot(caller: Caller) -> Bot:
    streams: Streams = caller.request.state.streams
    return await streams.bot()


async def _apply(caller: Caller, event: Event) -> None:
    pipeline = (await _bot(caller)).pipeline
    await pipeline.write(pipeline.sorter.apply, [event])
