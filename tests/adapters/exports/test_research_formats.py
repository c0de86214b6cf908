import json
from datetime import UTC, datetime

import pytest

from adapters.exports import read_transcripts
from disentangler import UnbraidError
from tests.adapters.exports.fixtures import messages_of, read, rows_of, save, texts_of


def community(*messages, **fields):
    entries = [
        {"id": str(n), "authorId": "a1", "timestamp": str(n), "content": "hi"} | own
        for n, own in enumerate(messages)
    ]
    channels = [{"id": "c", "name": "training", "messages": entries}]
    return {"members": [{"id": "a1", "name": "Ann"}], "channels": channels} | fields


@pytest.mark.parametrize("sort_keys", [False, True])
def test_codi_mentions_replies_and_context(sort_keys):
    document = community({"content": "<@Ua1|Old> <@a1> a<b"}, {"conversation": "T1", "replyTo": "0"})
    first, second = rows_of(json.dumps(document, sort_keys=sort_keys).encode())
    assert (first.message.text, first.message.mentions, first.message.name) == (
        "@Ann @Ann a<b",
        ("a1",),
        "Ann",
    )
    assert (first.conversation, second.conversation, second.message.reply_to) == (None, "T1", "0")


@pytest.mark.parametrize("time", ["3627", 3627, "1970-01-01T02:00:27+01:00", "1970-01-01T01:00:27"])
def test_codi_times(time):
    [message] = messages_of(json.dumps(community({"timestamp": time})).encode())
    assert message.timestamp == datetime(1970, 1, 1, 1, 0, 27, tzinfo=UTC)


def test_files_that_share_a_channel_id_stay_apart(tmp_path):
    for name in "ab":
        save(tmp_path / f"{name}.json", community({"content": name}))
    channels, _ = read(tmp_path, tmp_path / "a.json")
    assert [channel.id for channel in channels] == ["c", "c~2"] and texts_of(channels) == ["a", "b"]


def test_labels_cannot_hang_on_a_repeated_id(tmp_path):
    with pytest.raises(UnbraidError, match="the id x is on several"):
        read_transcripts([save(tmp_path / "a.json", community({"id": "x"}, {"id": "x"}))])


def test_annot():
    rows = rows_of(b"T1 5 Ann :  a\x0bb : c\nT-1 6 Bo *  entered the room.\n\nT1 7 Bo *  waves\nT2 8 Cy :\n")
    assert [
        (r.message.id, r.message.author, r.message.text, r.message.notice, r.conversation) for r in rows
    ] == [
        ("0", "Ann", "a\x0bb : c", False, "T1"),
        ("1", "Bo", "entered the room.", True, None),
        ("3", "Bo", "waves", False, "T1"),
        ("4", "Cy", "", False, "T2"),
    ]


XML = """<?xml version="1.0" encoding="UTF-8"?>
<{0}><team_domain>lisp</team_domain><channel_name>help</channel_name>
<message conversation_id="4"><ts>2019-01-02T03:04:05.5</ts><user>Ann</user>
<text>&lt;@Bo&gt; a &amp;gt; b</text></message>
<message conversation_id="5"><ts>2019-01-02T03:04:06</ts><user>Bo</user><text/></message></{0}>"""


@pytest.mark.parametrize("root", ["slack", "discord"])
def test_xml(root):
    [(channel, rows)] = read(XML.format(root).encode())[0].items()
    assert (channel.name, channel.platform) == ("help", root)
    assert [(row.message.text, row.conversation) for row in rows] == [("@Bo a > b", "4"), ("", "5")]


def test_truncated_xml_gives_its_whole_messages():
    channels, [problem] = read(XML.format("slack").encode()[:-30])
    assert texts_of(channels) == ["@Bo a > b"] and "truncated" in problem.text and "line 5" in problem.text


@pytest.mark.parametrize(
    "line",
    [
        "[10:26] <ann> hi there",
        "10:26:00 < ann> hi there",
        "[10:26:00] <@ann> \x0304hi\x0f there",
        "[10:26]  * ann hi there",
        "#help 2024-03-14 [10:26] <ann> hi there",
        "[2024-03-14 10:26:00] <ann> hi there",
        "2024-03-14T12:26:00+02:00 <ann> hi there",
        "2024-03-14 10:26:00\t@ann\thi there",
        "Mar 14 10:26:00 <ann>\thi there",
        "[10:26 AM] <ann> hi there",
    ],
)
def test_irc_logger_styles(tmp_path, line):
    [message] = messages_of(save(tmp_path / "help_20240314.log", line + "\n"))
    assert (message.author, message.text, message.notice) == ("ann", "hi there", False)
    assert message.timestamp == datetime(2024, 3, 14, 10, 26, tzinfo=UTC)


@pytest.mark.parametrize(
    "line",
    [
        "=== bo has joined #help",
        "10:26 -!- bo [b@host] has joined #help",
        "[10:26] *** Joins: bo (b@host)",
        "10:26:00\t-->\tbo (b@host) has joined #help",
        "[10:26] * bo (b@host) has joined #help",
    ],
)
def test_irc_notices_are_about_someone(line):
    notice, spoken = messages_of(f"{line}\n[10:26] <ann> hi\n".encode())
    assert (notice.id, notice.author, notice.notice, notice.timestamp) == ("0", "bo", True, spoken.timestamp)


@pytest.mark.parametrize(
    ("times", "minutes"),
    [("23:58 00:01", 3), ("12:58 01:01", 3), ("11:58 00:01", 3), ("10:30 10:29", 0), ("18:00 09:00", 900)],
)
def test_irc_clocks_wrap_and_never_go_back(times, minutes):
    first, second = messages_of("".join(f"[{time}] <ann> hi\n" for time in times.split()).encode())
    assert (first.id, (second.timestamp - first.timestamp).total_seconds()) == ("0", minutes * 60)


def test_irc_lines_end_only_at_a_line_feed():
    messages = messages_of("[10:26] <a> one\n[10:26] <a> x\x0cy\rz\u2028!\n\n[10:27] <a> four\n\n".encode())
    assert [message.text for message in messages] == ["one", "x\x0cy\rz\u2028!", "", "four"]


def test_links_beside_a_log_label_it(tmp_path):
    save(tmp_path / "day.raw.txt", "[10:00] <ann> hi\n" * 7)
    save(tmp_path / "day.annotation.txt", "0 2 -\n3 3 -\n4 4 - \n3 5 -\n4 5 -\n0 6 -\n")
    [log] = read_transcripts([tmp_path])
    assert log.channel == "day"
    assert log.conversations == {"2": "T0", "3": "T3", "4": "T3", "5": "T3", "6": "T0"}
    assert log.links == {"2": ("0",), "3": ("3",), "4": ("4",), "5": ("3", "4"), "6": ("0",)}


def test_links_for_another_log_are_refused(tmp_path):
    save(tmp_path / "day.raw.txt", "[10:00] <ann> hi\n")
    save(tmp_path / "day.annotation.txt", "1000 1001 -\n")
    with pytest.raises(UnbraidError, match=r"day\.annotation\.txt: it links line 1001"):
        read_transcripts([tmp_path])
