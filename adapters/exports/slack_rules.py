"""Which Slack rows are messages and how they read. Exports and the live bot share this."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from disentangler import Message

NameOf = Callable[[str], str | None]
"""The display name of a user id, if it is known."""

SPOKEN = frozenset(
    {None, "bot_message", "file_comment", "file_share", "me_message", "reply_broadcast", "thread_broadcast"}
)
"""The subtypes that someone wrote. The rest are notices, edits and tombstones."""

_from_seconds = datetime.fromtimestamp
_NO_THREAD = "0000000000.000000"
_MARKUP = re.compile(r"<([@#!]|(?=[a-zA-Z][\w+.-]*://|mailto:|tel:))([^<>|\s]+)(?:\|([^<>]*))?>")
_TOKEN = re.compile(r"(?:(?:\?|&amp;|&)(?:t|token)=)?xox[a-z](?:\.xox[a-z])?-[\w%-]+")


class Profile(Struct, gc=False):
    display_name: str | None = None
    real_name: str | None = None
    name: str | None = None

    @property
    def shown(self) -> str:
        return self.display_name or self.real_name or self.name or ""

    @property
    def aliases(self) -> list[str]:
        return [name for name in (self.display_name, self.real_name, self.name) if name]


class SlackUser(Profile):
    """An entry of users.json, or the `user` that users.info returns."""

    id: str = ""
    team_id: str | None = None
    profile: Profile | None = None

    @property
    def shown(self) -> str:
        return (self.profile and self.profile.shown) or self.real_name or self.name or ""

    @property
    def aliases(self) -> list[str]:
        return super().aliases + (self.profile.aliases if self.profile else [])


class Comment(Struct, gc=False):
    user: str | None = None
    comment: str | None = None


class Attachment(Struct, gc=False):
    text: str | None = None
    fallback: str | None = None


class Edit(Struct, gc=False):
    ts: str | float = 0


class SlackRow(Struct, gc=False):
    """A message as events, conversations.history and exports have it: `msgspec.convert(event, SlackRow)`."""

    ts: str
    subtype: str | None = None
    text: str | None = None
    user: str | None = None
    username: str | None = None
    bot_id: str | None = None
    thread_ts: str | None = None
    user_profile: Profile | None = None
    bot_profile: Profile | None = None
    comment: Comment | None = None
    edited: Edit | None = None
    file: Attachment | None = None
    files: tuple[Attachment, ...] | None = None
    attachments: tuple[Attachment, ...] | None = None
    blocks: Any = None

    @property
    def author(self) -> str:
        return self.user or (self.comment and self.comment.user) or self.bot_id or self.username or "unknown"

    @property
    def markup(self) -> str:
        """Its text; for want of any, what its blocks or attachments say."""
        if text := (self.comment and self.comment.comment) or self.text:
            return text
        blocks = (
            msgspec.json.decode(self.blocks or b"[]") if isinstance(self.blocks, msgspec.Raw) else self.blocks
        )
        return "".join(_block_markup(blocks)).strip() or "\n".join(
            filter(None, (attachment.text or attachment.fallback for attachment in self.attachments or ()))
        )

    @property
    def users(self) -> set[str]:
        """The user ids whose names `slack_message` will ask for."""
        found: set[str] = set()
        slack_message(self, found.add)
        return found


def slack_message(row: SlackRow, name_of: NameOf) -> Message | None:
    """None for a row that is not conversation. Raises ValueError if `ts` is not a time."""
    if row.subtype not in SPOKEN:
        return None
    author = row.author
    profile = row.user_profile or row.bot_profile
    name = (profile and profile.shown) or (author != row.bot_id and name_of(author)) or row.username
    text, mentions = slack_text(row.markup, name_of)
    starter = None if row.thread_ts in (row.ts, _NO_THREAD, "") else row.thread_ts
    return Message(
        row.ts,
        author,
        _from_seconds(float(row.ts), UTC),
        text,
        name or "",
        starter,
        mentions,
        len(row.files) if row.files else int(row.file is not None),
        starter is not None and row.subtype not in ("thread_broadcast", "reply_broadcast"),
        False,
        row.bot_id is not None or row.subtype == "bot_message",
    )


def slack_text(markup: str, name_of: NameOf) -> tuple[str, tuple[str, ...]]:
    """The text as a reader sees it, without access tokens, and the ids that it mentions."""
    text, mentions = resolve_markup(markup, name_of) if "<" in markup or "xox" in markup else (markup, ())
    if "&" in text:
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text, mentions


def without_tokens(text: str) -> str:
    """The links to files in an export can carry a token that opens every file of the workspace."""
    return _TOKEN.sub("", text)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def resolve_markup(markup: str, name_of: NameOf) -> tuple[str, tuple[str, ...]]:
    """As `slack_text`, for sources that use Slack's angle brackets but do not escape."""
    if "xox" in markup:
        markup = without_tokens(markup)
    if "<" not in markup:
        return markup, ()
    mentions: dict[str, None] = {}

    def shown(match: re.Match[str]) -> str:
        sign, target, label = match.groups()
        if sign == "@":
            mentions[target] = None
            return "@" + (name_of(target) or label or target).removeprefix("@")
        if sign == "#":
            return "#" + (label or target)
        if sign == "!":
            return label or (f"@{target}" if target in ("here", "channel", "everyone", "group") else match[0])
        if not label or label in target:
            return target.removeprefix("mailto:")
        return f"{label} ({target})"

    return _MARKUP.sub(shown, markup), tuple(mentions)


def _block_markup(node: object) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _block_markup(child)
    elif isinstance(node, dict):
        match node.get("type"), node.get("text"):
            case "user", _:
                yield f"<@{node.get('user_id')}>"
            case "link", _:
                yield f"<{node.get('url')}|{node.get('text') or ''}>"
            case "emoji", _:
                yield f":{node.get('name')}:"
            case "text", str(text):
                yield escape(text)
            case _, str(text):
                yield text
            case _:
                yield from _block_markup([node.get("text"), node.get("fields"), node.get("elements")])
                yield "\n"
