"""Who may see and change what. Every command, button and suggestion passes through `admit`."""

from collections.abc import Iterable

from bot.commands.context import Ask, Services
from bot.events import Channel
from bot.requests import Access, Request
from disentangler import UnbraidError
from storage.records import Conversation, StoredMessage


async def admit(services: Services, request: Request, needs: Access) -> Ask:
    """Ask the platform anew each time: a button can outlive the access of whoever got it."""
    here, other = request.channel, request.call.arguments.get("channel", "").strip()
    channel = Channel(here.platform, here.server, other) if needs and other not in ("", here.id) else here
    access = await request.access(channel) if needs else Access.NONE
    if access and request.asker in services.config.moderators(channel.platform):
        access = Access.MODERATE
    if access < needs:
        raise UnbraidError(
            "Only a moderator can do that." if access else "You cannot read that channel's history."
        )
    return Ask(services, request.call, channel, request.asker, access, services.clock())


def may_change(ask: Ask, conversation: Conversation) -> bool:
    return ask.access is Access.MODERATE or ask.asker == conversation.asker


def require_starter(ask: Ask, conversation: Conversation) -> None:
    if not may_change(ask, conversation):
        raise UnbraidError("Only a moderator, or whoever started the conversation, can do that.")


def may_move(ask: Ask, stored: StoredMessage) -> bool:
    return ask.access is Access.MODERATE or (
        stored.message.author == ask.asker and stored.corrected <= ask.access
    )


def require_author(ask: Ask, moved: Iterable[StoredMessage]) -> None:
    if not all(may_move(ask, stored) for stored in moved):
        raise UnbraidError(
            "Only a moderator can move other people's messages, or those a moderator has placed."
        )
