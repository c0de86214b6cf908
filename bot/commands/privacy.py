"""`forget`, `optin` and `help`."""

from functools import partial
from sqlite3 import Connection

from bot import housekeeping
from bot.commands.context import Ask
from bot.commands.table import COMMANDS, MESSAGE_ACTIONS
from bot.ledger import CHUNK, Effects
from bot.replies import Button, Call, Entry, Reply, Text
from bot.requests import Access
from bot.times import counted
from storage import channels, corrections, messages


async def forget(ask: Ask) -> Reply:
    if not ask.get("confirm"):
        return Reply(
            "Erase your messages from Unbraid?",
            note="This covers every channel here and cannot be undone. Your messages stay in the chat. "
            "Nothing that you write is stored again until you use /unbraid optin.",
            buttons=(Button("Erase my messages", Call("forget", {"confirm": "yes"}), danger=True),),
        )
    erased = await ask.services.pipeline.write(_forget, ask)
    housekeeping.checkpoint_now(ask.services.pipeline)
    return Reply(
        f"Erased {counted(erased, 'message')}", note="Yours are no longer stored, until /unbraid optin."
    )


def _forget(db: Connection, effects: Effects, ask: Ask) -> int:
    channels.opt_out(db, ask.channel, ask.asker)
    for stored in channels.written_in(db, ask.channel, ask.asker):
        with ask.services.pipeline.sorter.ledger(db, stored, effects) as ledger:
            ledger.erase_all(partial(messages.by_author, db, stored.key, ask.asker, CHUNK), ask.now)
            ledger.drop_titles(
                title for title in corrections.titles(db, stored.key) if title.author == ask.asker
            )
            corrections.drop_by(db, stored.key, ask.asker)
    return effects.erased


async def optin(ask: Ask) -> Reply:
    if await ask.services.pipeline.database.write(channels.opt_in, ask.channel, ask.asker, ask.now):
        return Reply("Your new messages will be stored", note="What was erased stays erased.")
    return Reply("You had not opted out", note="/unbraid forget erases your messages and stops storing them.")


async def explain(ask: Ask) -> Reply:
    days = ask.services.config.history.retention_days
    kept = f"for {days:g} days, or until it is deleted" if days else "until it is deleted"
    watched = "is" if ask.channel.key in ask.services.intake.watched else "is not"

    def entry(heading: str, *lines: str) -> Entry:
        return Entry((Text(heading, bold=True),), tuple((Text(line),) for line in lines))

    def commands(*names: str) -> list[str]:
        return [f"{command.usage}: {command.description}" for command in COMMANDS if command.name in names]

    return Reply(
        "Unbraid separates a busy channel into conversations",
        (
            entry("Reading", *commands("list", "show", "catchup", "unanswered", "search", "stats")),
            entry("Correcting", *commands("resolve", "reopen", "rename", "merge", "thread", "undo")),
            entry("In a message's menu", ", ".join(action.label for action in MESSAGE_ACTIONS)),
            entry(
                "For moderators",
                *commands(*(each.name for each in COMMANDS if each.needs is Access.MODERATE)),
            ),
            entry(
                "What is stored",
                f"In watched channels, each message's text, time, author, mentions and reply link, {kept}. "
                f"It stays with whoever runs this bot and trains nothing. This channel {watched} watched.",
                *commands("forget", "optin"),
            ),
        ),
        "Each command follows /unbraid. Messages with the same reaction from Unbraid belong together.",
    )
