"""Keeps a rendered reply within a platform's limits, which escaping can push any reply past."""

from collections.abc import Callable
from datetime import datetime

from bot.replies import Line, Reply, Text

Markup = Callable[[Text | datetime], str]
"""Escapes and marks up one part of a line."""

_RUN_LENGTHS = (1000, 400, 200, 100, 50, 25, 10)


def length(text: str) -> int:
    """In UTF-16 units, the strictest way that a platform may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def truncate(text: str, limit: int) -> str:
    if length(text) <= limit:
        return text
    return text.encode("utf-16-le", "surrogatepass")[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"


def paragraphs(reply: Reply, markup: Markup, *, each: int, total: int) -> list[str]:
    """The entries and then the note, marked up, each and all together within a limit.

    The longest runs of text are shortened before they are escaped, so no link or escape is ever cut in two.
    """
    groups = [(entry.heading, *entry.lines) for entry in reply.entries]
    if reply.note:
        groups.append(((Text(reply.note),),))
    for longest in _RUN_LENGTHS:
        shown = ["\n".join(_line(line, markup, longest) for line in group) for group in groups]
        sizes = list(map(length, shown))
        if sum(sizes) <= total and max(sizes, default=0) <= each:
            return [paragraph for paragraph in shown if paragraph.strip()]
    raise ValueError("The reply has more entries or links than a message can hold.")


def _line(line: Line, markup: Markup, longest: int) -> str:
    shown = ""
    for part in line:
        if isinstance(part, datetime):
            shown += markup(part)
            continue
        # Both platforms take a bold marker beside a space literally, so the spaces stay outside.
        text = truncate(part.text, longest)
        if words := text.strip():
            text = text.replace(words, markup(Text(words, part.bold, part.url)), 1)
        shown += text
    return shown
