"""The one way in for commands, buttons, message actions and suggestions."""

import difflib
import logging

from msgspec.structs import replace

from bot.commands import browsing, correcting, privacy, searching, stats, threads, watching
from bot.commands.cards import Card
from bot.commands.context import Handler, Services, View
from bot.commands.rights import admit
from bot.commands.table import COMMANDS, Command
from bot.platform import PlatformError
from bot.prose import clip
from bot.replies import Call, Reply
from bot.requests import Access, Request
from bot.tasks import log_fault
from disentangler import UnbraidError
from storage import conversations
from storage.database import StorageError
from storage.records import DAWN

log = logging.getLogger(__name__)

SUGGESTED = 25
HANDLERS: dict[str, Handler] = {
    "list": browsing.list_live,
    "show": browsing.show,
    "catchup": browsing.catchup,
    "unanswered": browsing.unanswered,
    "search": searching.find,
    "stats": stats.stats,
    "resolve": correcting.resolve,
    "reopen": correcting.reopen,
    "rename": correcting.rename,
    "move": correcting.move,
    "split": correcting.split,
    "merge": correcting.merge,
    "undo": correcting.undo,
    "thread": threads.thread,
    "forget": privacy.forget,
    "optin": privacy.optin,
    "help": privacy.explain,
    "watch": watching.watch,
    "unwatch": watching.unwatch,
    "status": watching.status,
    "tagging": watching.tagging,
}
_TYPED = {command.name: command for command in COMMANDS}


async def answer(services: Services, request: Request) -> Reply:
    """Raises UnbraidError to refuse."""
    command = _command(request.call)
    ask = await admit(services, request, command.needs)
    _check_arguments(command, request.call)
    reply = await HANDLERS[command.name](ask)
    return replace(reply, note=reply.note.strip())


async def run(services: Services, request: Request) -> Reply:
    """As `answer`, but a refusal or failure is a reply, and tells no member about the operator's machine."""
    try:
        return await answer(services, request)
    except StorageError as error:
        log.error("%s", error)
        reason = (
            "Unbraid's database is not available, and nothing was changed. Try again, or tell the operator."
        )
    except (UnbraidError, PlatformError) as error:
        reason = clip(str(error), 400)
    except Exception as error:
        log_fault("answering a command", error)
        reason = "Something went wrong. The operator's log has the details."
    return Reply("That did not work", note=reason, failed=True)


async def suggest(services: Services, request: Request, typed: str) -> list[tuple[str, str]]:
    try:
        ask = await admit(services, request, Access.READ)
        return await ask.read(lambda view: _suggestions(view, typed[:100].strip(" #")))
    except (UnbraidError, PlatformError):
        return []


def _suggestions(view: View, typed: str) -> list[tuple[str, str]]:
    cards = [Card(view, each) for each in conversations.active(view.db, view.key, DAWN, SUGGESTED)]
    matching = [card.conversation for card in cards if typed.casefold() in card.label.casefold()]
    if typed.isdecimal():
        exact = conversations.follow(view.db, view.key, int(typed[:9]))
        matching = [exact, *matching] if exact and exact.size else matching
    elif not matching:
        matching = [hit.conversation for hit in searching.hits(view, searching.query_terms(typed))]
    known = {card.conversation.number: card for card in cards}
    chosen = list({each.number: known.get(each.number) or Card(view, each) for each in matching}.values())
    return [(card.label, str(card.conversation.number)) for card in chosen[:SUGGESTED]]


def _command(call: Call) -> Command:
    if call.command in _TYPED:
        return _TYPED[call.command]
    if call.command not in HANDLERS:
        close = difflib.get_close_matches(call.command[:40], _TYPED, n=1) or ["help"]
        raise UnbraidError(f"There is no command “{call.command[:40]}”. Try /unbraid {close[0]}.")
    if "message" not in call.arguments:
        raise UnbraidError(f"To {call.command}, use the menu on the message itself.")
    return Command(call.command, "")


def _check_arguments(command: Command, call: Call) -> None:
    for parameter in command.parameters:
        value = call.arguments.get(parameter.name, "").strip()
        if parameter.required and not value and "message" not in call.arguments:
            raise UnbraidError(f"Use it like this: /unbraid {command.usage}")
        if parameter.choices and value.lower() not in parameter.choices:
            raise UnbraidError(f"The {parameter.name} is one of {', '.join(parameter.choices)}.")
        if len(value) > parameter.max_length:
            raise UnbraidError(f"The {parameter.name} can be {parameter.max_length} characters at most.")
