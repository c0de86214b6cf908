"""What a command answers, for an adapter to render.

No string here holds markup, and any may hold users' text: an adapter escapes them all.
"""

from datetime import datetime

import msgspec
from msgspec import Struct


class Call(Struct, frozen=True, array_like=True):
    """A command with its arguments."""

    command: str
    arguments: dict[str, str] = {}

    def having(self, **arguments: object) -> "Call":
        return Call(self.command, self.arguments | {name: str(value) for name, value in arguments.items()})

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def decode(encoded: str) -> "Call":
        return msgspec.json.decode(encoded, type=Call)


class Text(Struct, frozen=True):
    """A run of text without line breaks."""

    text: str
    bold: bool = False
    url: str | None = None
    """A jump link from `Platform.link`, never a user's URL."""


Line = tuple[Text | datetime, ...]
"""Joined without spaces. A time is shown relative to the present, as in "5 minutes ago"."""


class Entry(Struct, frozen=True):
    """One conversation, message or figure."""

    heading: Line
    lines: tuple[Line, ...] = ()


class Prompt(Struct, frozen=True):
    """A one-field form. What is typed becomes the argument `parameter` of its button's call."""

    label: str
    parameter: str
    initial: str = ""
    max_length: int = 100


class Button(Struct, frozen=True):
    label: str
    call: Call
    danger: bool = False
    prompt: Prompt | None = None


class Option(Struct, frozen=True):
    label: str
    call: Call


class Menu(Struct, frozen=True):
    placeholder: str
    options: tuple[Option, ...]


class Reply(Struct, frozen=True):
    """Private to the asker. The reply to a button or menu replaces the reply that held it."""

    title: str
    entries: tuple[Entry, ...] = ()
    note: str = ""
    """A sentence or two after the entries."""
    buttons: tuple[Button, ...] = ()
    menu: Menu | None = None
    failed: bool = False
