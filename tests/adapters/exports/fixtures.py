"""Small exports, made on the spot."""

import json
from datetime import UTC, datetime, timedelta
from io import BytesIO

from adapters.exports import ReadOptions, Source, open_feeds, write

NOON = datetime(2024, 3, 14, 12, tzinfo=UTC)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2, ensure_ascii=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(*inputs, **options):
    """The rows by channel, and the problems."""
    problems = []
    sources = [Source.of_bytes(given, "chat") if isinstance(given, bytes) else given for given in inputs]
    with open_feeds(sources, ReadOptions(**options), problems.append) as feeds:
        return {feed.channel: list(feed.rows()) for feed in feeds}, problems


def rows_of(*inputs, **options):
    """Of an input that has one channel and no problems."""
    channels, problems = read(*inputs, **options)
    assert problems == []
    [rows] = channels.values()
    return rows


def messages_of(*inputs, **options):
    return [row.message for row in rows_of(*inputs, **options)]


def texts_of(channels):
    return [row.message.text for rows in channels.values() for row in rows]


def written(channels, format, anonymizer=None):
    out = BytesIO()
    write(channels.items(), format, out, anonymizer)
    return out.getvalue()


def person(id="7", name="ann", nickname="Ann Lee"):
    return {"id": id, "name": name, "nickname": nickname, "isBot": False}


def said(number, content="hello", **fields):
    """A DiscordChatExporter message, `number` seconds after noon."""
    time = (NOON + timedelta(seconds=number)).isoformat()
    entry = {"id": str(number), "type": "Default", "timestamp": time, "content": content, "author": person()}
    return entry | fields


def discord(messages, **channel):
    own = {"id": "500", "type": "GuildTextChat", "name": "help"} | channel
    return {"guild": {"id": "9", "name": "Guild"}, "channel": own, "messages": messages, "messageCount": 0}


def ts(number):
    return f"{int(NOON.timestamp()) + number}.000100"


def posted(number, text="hello", **fields):
    """A Slack row, `number` seconds after noon."""
    return {"type": "message", "user": "U1", "ts": ts(number), "text": text} | fields


def workspace(root, **days):
    """A Slack export with one day for each named channel."""
    ann = {
        "id": "U1",
        "team_id": "T1",
        "name": "alee",
        "profile": {"display_name": "", "real_name": "Ann Lee"},
    }
    bo = {
        "id": "U2",
        "team_id": "T1",
        "name": "bo",
        "profile": {"display_name": "Bo", "real_name": "Bo Quist"},
    }
    save(root / "users.json", [ann, bo])
    save(root / "channels.json", [{"id": f"C{n}", "name": name} for n, name in enumerate(days, 1)])
    for name, rows in days.items():
        save(root / name / "2024-03-14.json", rows)
    return root
