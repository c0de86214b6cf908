"""Slack's workspace export, and slackdump's two JSON layouts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec import Raw, Struct

from adapters.exports.json_stream import JsonStream
from adapters.exports.records import Batch, Channel, Row
from adapters.exports.slack_rules import SlackRow, SlackUser, slack_message
from adapters.exports.sources import Reading

T = TypeVar("T")

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json(?:\.gz)?")
USER_LISTS = ("users.json", "org_users.json")
CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_DIRECT = re.compile(r"mpdm-.+|[DG](?=.*\d)[A-Z\d]{8,}")


class Entry(SlackRow, gc=False):
    blocks: Raw = Raw()
    """Seldom needed, and slow to decode."""
    slackdump_thread_replies: "tuple[Entry, ...] | None" = None


class Listed(Struct):
    id: str
    name: str | None = None
    is_private: bool | None = None
    is_im: bool | None = None
    is_mpim: bool | None = None


@dataclass
class Workspace:
    """What the lists at the top of an export say. Any of them can be missing."""

    team: str = ""
    names: dict[str, str] = field(default_factory=dict)
    channels: dict[str, Channel] = field(default_factory=dict)
    """By name and by id."""
    damaged: bool = False

    @classmethod
    def load(cls, reading: Reading, folder: str) -> "Workspace":
        """Read the lists in `folder`, which is relative to the source."""
        problems = len(reading.findings.problems)
        users = [user for name in USER_LISTS for user in _listed(reading, f"{folder}/{name}", SlackUser)]
        teams = Counter(user.team_id for user in users if user.team_id).most_common(1)
        workspace = cls(teams[0][0] if teams else "", {user.id: user.shown for user in users})
        reading.meet((name, user.id) for user in users for name in user.aliases)
        for list_name in CHANNEL_LISTS:
            for listed in _listed(reading, f"{folder}/{list_name}", Listed):
                private = list_name != CHANNEL_LISTS[0] or listed.is_private or listed.is_im or listed.is_mpim
                name = unicodedata.normalize("NFC", listed.name or listed.id)
                channel = Channel(listed.id, name, "slack", workspace.team, private=bool(private))
                workspace.channels[name] = workspace.channels[listed.id] = channel
        workspace.damaged = any(problem.failure for problem in reading.findings.problems[problems:])
        return workspace

    def channel(self, id: str, name: str, file: str = "") -> Channel:
        # A damaged list may be the one that calls this channel private.
        private = self.damaged or bool(_DIRECT.fullmatch(id) or _DIRECT.fullmatch(name))
        unlisted = Channel(id, name, "slack", self.team, private=private, file=file)
        return self.channels.get(unicodedata.normalize("NFC", id), unlisted)


def _listed(reading: Reading, relative: str, schema: type[T]) -> list[T]:
    found: list[T] = []
    if source := reading.source.near(relative):
        listing = reading.of(source)
        with listing.guarded():
            stream = JsonStream(listing)
            for batch in stream.batches(schema) if stream.peek() != b"n" else ():  # Go writes null for [].
                found += batch
    return found


def folder_channel(reading: Reading, workspace: Workspace) -> Channel:
    source = reading.source
    folder = source.path.parent if source.archive else source.path.absolute().parent
    name = folder.name or Path(source.name).parent.stem
    return workspace.channel(name, name, file=f"{source.archive.path if source.archive else ''}/{folder}")


def read_day(channel: Channel, workspace: Workspace, reading: Reading) -> Iterator[Batch]:
    for entries in JsonStream(reading).whole_array(Entry):
        yield channel, _rows(reading, entries, workspace)


def read_rows(reading: Reading) -> Iterator[Batch]:
    """An array of messages that has been taken out of its export."""
    name = reading.source.stem
    return read_day(Channel(name, name, "slack", file=reading.source.name), Workspace(), reading)


def read_dump(reading: Reading) -> Iterator[Batch]:
    workspace = Workspace.load(reading, ".")
    stream, header = JsonStream(reading), {"channel_id": reading.source.stem, "name": ""}
    channel = None
    for key in stream.keys():  # noqa: SIM118
        if key in header:
            header[key] = str(stream.value(object) or "")
        elif key == "messages" and stream.peek() == b"[":
            channel = workspace.channel(header["channel_id"], header["name"] or header["channel_id"])
            for entries in stream.batches(Entry):
                replies = [reply for entry in entries for reply in entry.slackdump_thread_replies or ()]
                yield channel, _rows(reading, entries + replies, workspace)
        else:
            stream.skip()
    if channel:
        yield workspace.channel(channel.id, header["name"] or channel.id), []
    stream.finish()


def _rows(reading: Reading, entries: Iterable[Entry], workspace: Workspace) -> list[Row]:
    rows = []
    name_of = workspace.names.get
    for entry in entries:
        if entry.user and entry.user_profile and entry.user not in workspace.names:
            reading.meet((name, entry.user) for name in entry.user_profile.aliases)
        try:
            if message := slack_message(entry, name_of):
                rows.append(Row(message, None, (), None, float(entry.edited.ts) if entry.edited else 0.0))
        except (ValueError, OverflowError, OSError, RecursionError) as error:
            reading.skip(f"the message with ts {entry.ts[:40]!r}", error)
    return rows
