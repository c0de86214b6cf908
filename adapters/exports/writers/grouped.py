"""Each conversation on its own, for reading in a terminal."""

import os
import re
import zlib
from typing import BinaryIO

from adapters.exports.records import Channels, Row
from adapters.exports.writers import conversations, counted

# Escape sequences and direction overrides in a message must not reach the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BOLD, _DIM, _COLOURS = 1, 2, (31, 32, 33, 34, 35, 36)


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def text(channels: Channels, out: BinaryIO) -> None:
    coloured = out.isatty() and not os.environ.get("NO_COLOR")

    def styled(words: str, style: int) -> str:
        return f"\x1b[{style}m{printable(words)}\x1b[0m" if coloured else printable(words)

    def line(row: Row, opening: Row) -> str:
        message = row.message
        same_day = message.timestamp.date() == opening.message.timestamp.date()
        time = styled(message.timestamp.strftime("%H:%M" if same_day else "%Y-%m-%d %H:%M"), _DIM)
        name = styled(message.display_name, _COLOURS[zlib.crc32(message.author.encode()) % len(_COLOURS)])
        words = printable(message.text).strip()
        if message.attachments:
            words = f"{words} [{counted(message.attachments, 'attachment')}]".lstrip()
        return f"  {time} {name}: {words}".replace("\n", "\n        ")

    for channel, rows in channels:
        groups = conversations(rows)
        sizes = (
            counted(sum(map(len, groups.values())), "message"),
            counted(len(groups.keys() - {None}), "conversation"),
        )
        out.write(f"{styled(f'#{channel.name}', _BOLD)}: {', '.join(sizes)}\n\n".encode())
        for label, group in groups.items():
            heading = styled("No label" if label is None else f"Conversation {label}", _BOLD)
            facts = styled(
                f"{group[0].message.timestamp:%Y-%m-%d} UTC, {counted(len(group), 'message')}", _DIM
            )
            out.write(
                "\n".join([f"{heading}  {facts}", *(line(row, group[0]) for row in group), "\n"]).encode()
            )
