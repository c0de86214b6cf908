"""Writes synthetic chat in the layouts that users bring."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from disentangler import Message


def _marked_up(message: Message) -> str:
    """The generator puts a mention first, and its names are one word."""
    return f"<@{message.mentions[0]}> {message.text.partition(' ')[2]}" if message.mentions else message.text


def write_codi(path: Path, messages: Iterable[Message]) -> Path:
    names, entries = {}, []
    for message in messages:
        names[message.author] = message.name
        entry = {"id": message.id, "authorId": message.author, "content": _marked_up(message)}
        entry["timestamp"] = message.timestamp.isoformat(timespec="milliseconds")
        entries.append(entry | ({"replyTo": message.reply_to} if message.reply_to else {}))
    members = [{"id": id, "name": name} for id, name in names.items()]
    channels = [{"id": "1", "name": "general", "path": "general", "messages": entries}]
    community = {"platform": "discord", "id": "1", "name": "server", "members": members, "channels": channels}
    path.write_text(json.dumps(community), encoding="utf-8")
    return path


def write_jsonl(path: Path, messages: Iterable[Message]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for m in messages:
            row = {"id": m.id, "timestamp": m.timestamp.isoformat(), "author": m.name, "text": m.text}
            print(json.dumps(row | {"reply_to": m.reply_to}), file=file)
    return path


def _discord_person(id: str, name: str) -> dict[str, Any]:
    avatar = f"https://cdn.discordapp.com/avatars/{id:0>18}/{id:f>32}.png?size=512"
    roles = [{"id": "1300000000000000001", "name": "Member", "color": None, "position": 1}]
    shown = {"id": id, "name": name.lower(), "discriminator": "0000", "nickname": name, "color": None}
    return shown | {"isBot": False, "roles": roles, "avatarUrl": avatar}


def write_discord(path: Path, messages: Iterable[Message], channel: int = 1) -> Path:
    """As DiscordChatExporter does, at about 900 bytes a message."""
    guild, own = (
        {"id": "1", "name": "server"},
        {"id": str(channel), "type": "GuildTextChat", "name": "general"},
    )
    with path.open("wb") as file:
        file.write(json.dumps({"guild": guild, "channel": own}).encode()[:-1] + b', "messages": [')
        for number, m in enumerate(messages):
            entry = {
                "id": m.id,
                "type": "Reply" if m.reply_to else "Default",
                "timestamp": m.timestamp.isoformat(),
            }
            rest: dict[str, Any] = {"timestampEdited": None, "callEndedTimestamp": None, "isPinned": False}
            rest |= {"content": m.text, "author": _discord_person(m.author, m.name)}
            rest |= {key: [] for key in ("attachments", "embeds", "stickers", "reactions", "inlineEmojis")}
            rest["mentions"] = [_discord_person(id, m.text.split()[0][1:]) for id in m.mentions]
            if m.reply_to:
                rest["reference"] = {"messageId": m.reply_to, "channelId": str(channel), "guildId": "1"}
            lines = msgspec.json.format(msgspec.json.encode(entry | rest), indent=2)
            file.write((b",\n" if number else b"\n") + lines.replace(b"\n", b"\n    "))
        file.write(b"\n]}")
    return path


def _slack_row(message: Message, stamps: dict[str, str]) -> dict[str, Any]:
    own = f"{message.timestamp.timestamp():.6f}"
    stamps[message.id] = thread = stamps.get(message.reply_to or "", own)
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": message.text}]}
    profile = {"real_name": message.name, "display_name": message.name, "name": message.name.lower()}
    row = {"type": "message", "user": message.author, "ts": own, "text": _marked_up(message), "team": "T1"}
    rich = {"user_profile": profile, "blocks": [{"type": "rich_text", "elements": [section]}]}
    return row | rich | ({"thread_ts": thread} if thread != own else {})


def write_slack(path: Path, channels: Mapping[str, Iterable[Message]]) -> Path:
    """A workspace zip, with a file for each channel and day."""
    names: dict[str, str] = {}
    listed = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, (name, messages) in enumerate(channels.items()):
            listed.append({"id": f"C{number}", "name": name})
            stamps: dict[str, str] = {}
            for day, group in groupby(messages, lambda message: message.timestamp.date()):
                said = list(group)
                names.update((message.author, message.name) for message in said)
                rows = msgspec.json.encode([_slack_row(message, stamps) for message in said])
                archive.writestr(f"{name}/{day}.json", msgspec.json.format(rows, indent=4))
        users = [{"id": id, "team_id": "T1", "name": name} for id, name in names.items()]
        archive.writestr("users.json", json.dumps(users))
        archive.writestr("channels.json", json.dumps(listed))
    return path
