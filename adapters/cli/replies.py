"""Prints a command's reply in a terminal."""

from datetime import datetime

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from bot.replies import Line, Reply
from bot.times import elapsed


def print_reply(reply: Reply, now: datetime | None = None, console: Console | None = None) -> None:
    """Times are shown relative to `now`, or without it as dates in UTC."""
    console = console or Console()

    def render(line: Line) -> Text:
        text = Text()
        for part in line:
            if not isinstance(part, datetime):
                text.append(part.text, "bold" if part.bold else None)
            elif now:
                text.append(f"{elapsed(part, now)} ago")
            else:
                text.append(f"{part:%Y-%m-%d %H:%M}")
        return text

    def show(text: Text, indent: int = 0) -> None:
        # Only a terminal has a width; through a pipe each line stays whole, for grep.
        if console.is_terminal:
            console.print(Padding.indent(text, indent))
        else:
            console.print(Text(" " * indent) + text, soft_wrap=True)

    show(Text(reply.title, "bold underline"))
    for entry in reply.entries:
        console.print()
        show(render(entry.heading))
        for line in entry.lines:
            show(render(line), 2)
    if reply.note:
        console.print()
        show(Text(reply.note, "dim"))
