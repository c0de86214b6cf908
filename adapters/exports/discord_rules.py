"""Which Discord messages are conversation and how they read. Exports and the live bot share this."""

import re
from collections.abc import Mapping
from datetime import datetime

from disentangler import Message

DEFAULT = 0
REPLY = 19
"""The types that someone wrote. Only a REPLY's reference is a reply: pins and forwards have one too."""

_MARKUP = re.compile(r"<(@&|@!?|#|a?:\w+:|/[\w -]+:)(\d+)>")
_UNRESOLVED = {"@&": "@deleted-role", "#": "#deleted-channel"}


def discord_message(
    *,
    id: str,
    kind: int,
    author: str,
    name: str,
    timestamp: datetime,
    content: str,
    mentions: Mapping[str, str],
    names: Mapping[str, str] | None = None,
    reference: str | None = None,
    thread: str | None = None,
    forwarded: str = "",
    attachments: int = 0,
    bot: bool = False,
) -> Message | None:
    """None for a notice.

    `mentions` maps the mentioned users' ids to display names, and `names` does so for roles and channels.
    `thread` is the id of the thread that it was posted in, which is also the id of the thread's starter.
    `attachments` counts stickers too.
    """
    if kind not in (DEFAULT, REPLY):
        return None
    if forwarded:
        content = f"{content}\n{forwarded}" if content else forwarded
    if "<" in content:
        content = discord_text(content, {**(names or {}), **mentions})
    starter = thread if thread != id else None
    reply_to = (reference if kind == REPLY else None) or starter
    threaded = starter is not None
    return Message(
        id, author, timestamp, content, name, reply_to, tuple(mentions), attachments, threaded, False, bot
    )


def discord_text(content: str, names: Mapping[str, str]) -> str:
    """The text as a reader sees it, given the names of users, roles and channels by id."""

    def shown(match: re.Match[str]) -> str:
        sign, target = match.groups()
        if sign[0] == "/":
            return sign[:-1]
        if sign[0] not in "@#":
            return sign.removeprefix("a")
        return sign[0] + names[target] if target in names else _UNRESOLVED.get(sign, "@Unknown")

    return _MARKUP.sub(shown, content)
