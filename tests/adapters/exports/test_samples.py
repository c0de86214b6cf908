"""Real exports, where they are at hand, against counts made with the standard library alone."""

import csv
import json
import zipfile
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.adapters.exports.fixtures import messages_of, read

SAMPLES = Path(__file__).parents[4] / "shared/samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the real sample exports are not here")


def found(path):
    channels, problems = read(path)
    assert not [problem for problem in problems if problem.failure]
    return {
        c: [(r.message.id, r.message.author, r.message.reply_to) for r in rows]
        for c, rows in channels.items()
    }


def load(path):
    return json.loads(path.read_text("utf-8"))


def test_discord_json():
    expected = {}
    for export in map(load, SAMPLES.glob("dce-json/**/*.json")):
        own = export["channel"]
        thread = own["id"] if "Thread" in own["type"] else None
        for m in export["messages"]:
            if m["type"] in ("Default", "Reply"):
                entry = m["id"], m["author"]["id"], m.get("reference", {}).get("messageId") or thread
                time = datetime.fromisoformat(m["timestamp"])
                expected.setdefault(own["categoryId"] if thread else own["id"], {})[time, m["id"]] = entry
    assert {channel.id: rows for channel, rows in found(SAMPLES / "dce-json").items()} == {
        id: [entries[key] for key in sorted(entries)] for id, entries in expected.items()
    }


def slack_rows(rows):
    kept = [
        row
        for row in rows
        if row.get("subtype") in (None, "file_share", "file_comment", "bot_message", "thread_broadcast")
    ]
    return [
        (
            row["ts"],
            row.get("user") or row.get("bot_id") or row.get("username") or row["comment"]["user"],
            row.get("thread_ts") if row.get("thread_ts") != row["ts"] else None,
        )
        for row in sorted(kept, key=lambda row: float(row["ts"]))
    ]


@pytest.mark.parametrize(
    "name",
    [
        "slack-export/bioconductor-2025",
        "slack-export/houstondatavis-2016",
        "slack-export/testarchive.zip",
        "slackdump/export",
    ],
)
def test_slack_exports(name):
    root = zipfile.Path(SAMPLES / name) if name.endswith(".zip") else SAMPLES / name
    expected = {
        folder.name: slack_rows(row for day in folder.iterdir() if day.name[0].isdigit() for row in load(day))
        for folder in root.iterdir()
        if folder.is_dir()
    }
    assert {channel.name: rows for channel, rows in found(SAMPLES / name).items()} == {
        name: rows for name, rows in expected.items() if rows
    }


def test_slackdump_dump():
    [path] = SAMPLES.glob("slackdump/dump/*.json")
    rows = [row for top in load(path)["messages"] for row in (top, *top.get("slackdump_thread_replies", ()))]
    assert list(found(path).values()) == [slack_rows(rows)]


def test_codi_json():
    for path in SAMPLES.glob("codi-json/*"):
        entries = sorted(
            load(path)["channels"][0]["messages"],
            key=lambda m: (m["timestamp"].isdigit() and int(m["timestamp"])) or m["timestamp"],
        )
        assert list(found(path).values()) == [[(m["id"], m["authorId"], None) for m in entries]]


def test_discord_csv():
    for path in SAMPLES.glob("dce-csv/*"):
        with path.open(encoding="utf-8-sig") as file:
            expected = [
                (row["AuthorID"], row["Content"].count("\n")) for row in csv.DictReader(file, delimiter=";")
            ]
        assert [(m.author, m.text.count("\n")) for m in messages_of(path)] == expected


def test_annot():
    for path in SAMPLES.glob("codi-annot/*"):
        lines = sorted(path.read_bytes().strip().split(b"\n"), key=lambda line: int(line.split()[1]))
        assert [m.author for m in messages_of(path)] == [line.split()[2].decode() for line in lines]


def test_xml():
    [path] = SAMPLES.glob("chatterjee-xml/*")
    elements = sorted(ElementTree.parse(path).iter("message"), key=lambda element: element.findtext("ts"))
    assert [m.author for m in messages_of(path)] == [element.findtext("user") for element in elements]
