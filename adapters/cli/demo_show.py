"""Plays a labelled chat through the bot and draws it coming apart."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from time import monotonic

from rich.console import Console, Group
from rich.layout import Layout
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from adapters.cli.replies import print_reply
from adapters.exports import read_transcripts
from bot.app import Bot
from bot.config import Config
from bot.events import Channel
from bot.replay import replay
from bot.replies import Call
from bot.requests import Request, operator
from disentangler import Assignment, Message
from disentangler.validation import Scores, score

SECONDS = 20
_CHANNEL = Channel("demo", "demo", "general", "general")
_COLOURS = ("bright_red", "cyan", "yellow", "green", "magenta", "bright_blue")
_PANELS = 3

Placed = tuple[Message, Assignment]


async def play(path: Path, model: str, speed: float) -> None:
    console = Console(highlight=False)
    (chat,) = read_transcripts([path])
    now = chat.messages[-1].timestamp
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="unbraid-"))
        config = Config(database=str(Path(folder, "demo.db")), model=model)
        with console.status("Loading the model. Its first use compiles it, which takes a while."):
            bot = await stack.enter_async_context(Bot.open(config, lambda: now))
        placed: list[Placed] = []
        if console.is_interactive and speed:
            with Live(console=console, screen=True, refresh_per_second=15) as live:
                async for item in _arrivals(bot, chat.messages, SECONDS / speed):
                    placed.append(item)
                    live.update(_screen(placed, len(chat.messages), console.height))
        else:
            async for item in _arrivals(bot, chat.messages, 0):
                placed.append(item)
                console.print(_tagged(item), soft_wrap=True)
        for call in (Call("unanswered"), Call("show", {"conversation": "1"})):
            console.rule(" ".join(["/unbraid", call.command, *call.arguments.values()]), align="left")
            print_reply(await bot.run(Request(call, _CHANNEL, "", operator)), now, console)
    console.rule()
    console.print(_verdict(score([chat], [[assignment for _, assignment in placed]])))


async def _arrivals(bot: Bot, messages: Sequence[Message], seconds: float) -> AsyncIterator[Placed]:
    """The first messages come slowly enough to read, and the rest ever faster."""
    pauses = [1 / (index + 30) for index in range(len(messages))]
    due, scale = monotonic(), seconds / sum(pauses)
    for message, pause in zip(messages, pauses, strict=True):
        if assignment := (await replay(bot, _CHANNEL, [message]))[0]:
            yield message, assignment
        due += pause * scale
        await asyncio.sleep(due - monotonic())


def _screen(placed: Sequence[Placed], total: int, height: int) -> Layout:
    """The channel as it arrives, beside its latest conversations."""
    latest = list(dict.fromkeys(assignment.conversation for _, assignment in reversed(placed)))[:_PANELS]
    rows = max(height // _PANELS - 2, 1)
    apart = Layout()
    apart.split_column(*(Layout(_panel(placed, conversation, rows)) for conversation in sorted(latest)))
    for _ in range(_PANELS - len(latest)):
        apart.add_split(Layout(""))
    tangled = Group(*map(_tagged, placed[-max(height - 2, 1) :]))
    screen = Layout()
    screen.split_row(Layout(Panel(tangled, title=f"#general, message {len(placed)} of {total}")), apart)
    return screen


def _panel(placed: Sequence[Placed], conversation: int, rows: int) -> Panel:
    own = [message for message, assignment in placed if assignment.conversation == conversation]
    lines = Group(*(_line(message, conversation) for message in own[-rows:]))
    return Panel(lines, title=f"Conversation {conversation}", border_style=_colour(conversation))


def _tagged(item: Placed) -> Text:
    message, assignment = item
    tag = f"{assignment.conversation:>2} {'↳' if assignment.parent else '●'} "
    return _line(message, assignment.conversation, tag)


def _line(message: Message, conversation: int, tag: str = "") -> Text:
    return Text.assemble(
        tag,
        (f"{message.display_name}: ", "bold"),
        " ".join(message.text.split()),
        style=_colour(conversation),
        no_wrap=True,
        overflow="ellipsis",
    )


def _colour(conversation: int) -> str:
    return _COLOURS[conversation % len(_COLOURS)]


def _verdict(scores: Scores) -> str:
    return (
        f"Conversations in these {scores.messages} fictional messages: {scores.found_conversations} found, "
        f"{scores.gold_conversations} written.\nOne-to-one agreement: {scores.one_to_one:.0f}%.\n"
        "Next: `unbraid predict YOUR_EXPORT`, `unbraid serve` or `unbraid run`."
    )
