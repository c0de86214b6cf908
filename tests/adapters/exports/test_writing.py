import csv
import gzip
import io
import json
import shutil
import subprocess
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.exports import FORMATS, Channel, Row, Source, read_transcripts
from adapters.exports.writing import format_of, replacing
from disentangler import Assignment, Message
from tests.adapters.exports.fixtures import NOON, read, rows_of, written

HELP = Channel("C1", "help", "slack", "T1")
HOSTILE = '=cmd|"/c calc"!A1 \\ <script>&amp; [x](javascript:1) \x1b[2J\u202e'


def row(number, author, text, conversation=1, parent=None):
    message = Message(f"m{number}", author.lower(), NOON + timedelta(minutes=number), text, author)
    return Row.assigned(message, Assignment(conversation, parent, 0.87654))


CHAT = {
    HELP: [
        row(0, "Ann", "How do I resize a partition safely?"),
        row(1, "Cy", "Lunch is here", 2),
        row(2, "Bo", "Boot a live image and resize the partition with gparted", 1, "m0"),
        row(3, "Ann", "thanks, that worked", 1, "m2"),
    ]
}


@st.composite
def labelled(draw):
    rows = []
    for number in range(draw(st.integers(1, 5))):
        earlier = [f"m{n}" for n in range(number)]
        message = Message(
            f"m{number}",
            author := draw(st.sampled_from(["7", "8"])),
            NOON + timedelta(milliseconds=draw(st.integers(0, 1)) + number),
            draw(st.text("='-\t\n\",;\\ é🙂<&", max_size=6)) + "x @Ann Lee",
            {"7": "Ann Lee", "8": "+bo"}[author],
            draw(st.sampled_from([None, *earlier])),
            draw(st.sampled_from([(), ("7",), ("9", "7")])),
            draw(st.integers(0, 2)),
            *draw(st.tuples(st.booleans(), st.booleans(), st.booleans())),
        )
        links = tuple(sorted(draw(st.sets(st.sampled_from([*earlier, message.id]), max_size=2))))
        rows.append(Row(message, draw(st.sampled_from([None, "T1", "-2"])), links))
    return rows


@pytest.mark.parametrize("format", ["jsonl", "csv", "codi"])
@given(labelled(), labelled())
def test_converting_loses_nothing(format, first, second):
    channels, problems = read(written({HELP: first, Channel("C2", "=misc", "slack", "T1"): second}, format))
    assert not problems and list(channels.values()) == [first, second]
    assert [(c.id, c.name, c.platform, c.server) for c in channels] == [
        ("C1", "help", "slack", "T1"),
        ("C2", "=misc", "slack", "T1"),
    ]


@pytest.mark.parametrize("format", ["jsonl", "csv", "codi"])
def test_predicted_parents_come_back_but_not_as_gold(format):
    rows = rows_of(written(CHAT, format))
    assert [(row.parent, row.confidence) for row in rows] == [(p, 0.8765) for p in (None, None, "m0", "m2")]
    problems = []
    [back] = read_transcripts([Source.of_bytes(written(CHAT, format), "out")], report=problems.append)
    assert back.links == {} and "not gold" in problems[0].text


def test_jsonl():
    assert json.loads(written(CHAT, "jsonl").splitlines()[3]) == {
        "channel": "C1",
        "channel_name": "help",
        "id": "m3",
        "timestamp": "2024-03-14T12:03:00Z",
        "author": "ann",
        "name": "Ann",
        "text": "thanks, that worked",
        "conversation": 1,
        "parent": "m2",
        "confidence": 0.8765,
        "platform": "slack",
        "server": "T1",
    }


@pytest.mark.parametrize("text", [HOSTILE, "+1", "-1", "@Ann", "\t=1", " =1", "\r=1"])
def test_no_csv_cell_is_a_formula(text):
    [cells] = csv.DictReader(
        io.StringIO(written({HELP: [row(0, text, text)]}, "csv").decode("utf-8-sig"), "")
    )
    assert cells["text"] == cells["name"] == f"'{text}"


def test_annot_keeps_the_channels_conversations_apart():
    rows = rows_of(written(CHAT | {Channel("2", "misc"): [row(0, "Di Da", "a\nb")]}, "annot"))
    assert [row.conversation for row in rows] == ["T1", "T2", "T1", "T1", "T3"]
    assert (rows[-1].message.author, rows[-1].message.text) == ("Di_Da", "a b")


def test_links_are_positions_and_chain_a_conversation_that_has_none():
    expected = [f"C1.annotation.txt:{link} -" for link in ("0 0", "1 1", "0 2", "2 3")]
    assert written(CHAT, "links").decode().splitlines() == expected
    clusters = {HELP: [Row(row.message, row.conversation) for row in CHAT[HELP]]}
    assert written(clusters, "links").decode().splitlines() == expected


def test_dot_has_an_edge_for_each_reply():
    edges = [line.strip() for line in written(CHAT, "dot").decode().splitlines() if "->" in line]
    assert edges == ["c0_0_0 -> c0_0_1;", "c0_0_1 -> c0_0_2;"]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_text_as_text():
    text = '"]; a -> b \\N &lt; \\'
    graph = written({HELP: [row(0, "Ann", text)]}, "dot")
    drawn = json.loads(subprocess.run(["dot", "-Tjson"], input=graph, capture_output=True, check=True).stdout)
    assert [step["text"] for step in drawn["objects"][-1]["_ldraw_"] if "text" in step] == [f"Ann: {text}"]


def test_the_grouped_view_keeps_conversations_together():
    lines = written(CHAT, "text").decode().splitlines()
    assert lines[0] == "#help: 4 messages, 2 conversations"
    assert [line.split()[1] for line in lines if line.startswith("  ")] == ["Ann:", "Bo:", "Ann:", "Cy:"]


def test_questions_come_with_their_answers():
    [pair] = map(json.loads, written(CHAT, "qa").splitlines())
    assert (pair["question_id"], pair["answer_id"], pair["answerer"]) == ("m0", "m2", "Bo")


def test_markdown_has_a_digest_for_each_conversation():
    text = written(CHAT, "markdown").decode()
    assert text.count("\n## ") == 2 and "- **Bo**: Boot a live image" in text


def test_hostile_text_stays_text():
    hostile = {Channel("1", HOSTILE): [row(0, HOSTILE, HOSTILE)]}
    text, markdown = (written(hostile, format).decode() for format in ("text", "markdown"))
    assert not {"\x1b", "\u202e"} & {*text, *markdown}
    assert "<script" not in markdown and "[x]" not in markdown


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_follows_its_extensions_and_takes_no_channels(tmp_path, format):
    for extension in FORMATS[format].extensions:
        assert (
            format_of(tmp_path / f"a.b{extension.upper()}")
            == format_of(tmp_path / f"a{extension}.gz")
            == format
        )
    assert b"Ann" not in written({}, format)


def test_a_file_is_replaced_only_when_the_new_one_is_whole(tmp_path):
    path = tmp_path / "out.gz"
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
    with replacing(path) as file:
        file.write(b"new")
    assert gzip.decompress(path.read_bytes()) == b"new" and path.stat().st_mode & 0o777 == 0o600
