import gzip
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.exports import limits
from tests.adapters.exports.fixtures import discord, messages_of, posted, read, said, save, texts_of
from tests.adapters.exports.test_research_formats import XML, community
from tests.adapters.exports.test_tables import CLEAN, RECORDS

TRICKY = ['a "quoted" }, { text', "ends in a backslash \\", "]]] 🙂", "plain"]
EXPORT = json.dumps(discord([said(n, text) for n, text in enumerate(TRICKY)]), ensure_ascii=False).encode()


def test_an_export_cut_anywhere_gives_exactly_its_whole_messages():
    for cut in range(EXPORT.index(b'"messages"'), len(EXPORT), 3):
        channels, problems = read(EXPORT[:cut])
        assert texts_of(channels) == TRICKY[: EXPORT[:cut].count(b"false}}")]
        assert problems[-1].failure and "truncated" in problems[-1].text and "line 1" in problems[-1].text


def test_a_cut_gzip_gives_the_messages_before_the_cut():
    packed = gzip.compress(json.dumps(discord([said(n, f"text {n}") for n in range(3000)])).encode())
    channels, [problem] = read(packed[: len(packed) * 2 // 3])
    texts = texts_of(channels)
    assert len(texts) > 1500 and texts == [f"text {n}" for n in range(len(texts))]
    assert "truncated" in problem.text


def test_a_bad_message_is_named_and_its_neighbours_are_kept(tmp_path):
    path = save(
        tmp_path / "a.json",
        discord([said(1, "a"), said(2, author=None), said(3, timestamp="soon"), said(4, "b")]),
    )
    line = path.read_text().splitlines().index('      "id": "2",')
    channels, problems = read(path)
    assert texts_of(channels) == ["a", "b"]
    assert f"a.json: the entry at line {line} " in problems[0].text and "author" in problems[0].text
    assert "message 3" in problems[1].text and "'soon'" in problems[1].text


def test_half_an_emoji_costs_no_message():
    assert [m.text for m in messages_of(json.dumps([posted(1, "cut \ud83d")]).encode())] == ["cut ?"]


def test_other_files_in_a_folder_are_ignored_unless_they_look_like_exports(tmp_path):
    save(tmp_path / "good.json", EXPORT)
    save(tmp_path / "good.json_Files/data.json", "{")
    save(tmp_path / "README.md", "# Notes")
    save(tmp_path / "ours.model", b"PK\x03\x04")
    save(tmp_path / "bad.json", {"a": 1})
    channels, [problem] = read(tmp_path)
    assert texts_of(channels) == TRICKY and "bad.json: not a chat export" in problem.text


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("<!DOCTYPE html>\n<html lang='en'>", "Export again as JSON"),
        ("=" * 62 + "\nGuild: x\n", "Export again as JSON"),
        (b"SQLite format 3\0\x10", "slackdump convert -f export"),
        ('<!DOCTYPE slack [<!ENTITY a "aaaa">]><slack>&a;</slack>', "DOCTYPE"),
        (b"PK\x03\x04 cut short", "cannot be unpacked"),
        (b"\x1f\x8b\x08 not gzip at all", "Copy it again"),
        (bytes(range(256)), "not a chat export"),
        (" \n", "empty"),
        (EXPORT + b"}", "more text follows"),
    ],
)
def test_a_wrong_file_gets_its_remedy(tmp_path, content, remedy):
    [problem] = read(save(tmp_path / "input", content))[1]
    assert problem.failure and problem.text.startswith(f"{tmp_path / 'input'}: ") and remedy in problem.text


PAST_THE_LIMITS = {
    "text": lambda: json.dumps(discord([said(1, "a" * (limits.MAX_TEXT + 1))])),
    "message": lambda: json.dumps(discord([said(1, embeds="a" * 2 * limits.MAX_RECORD)])),
    "line": lambda: "[10:00] <a> " + "a" * 2 * limits.MAX_RECORD,
    "XML element": lambda: "<slack><message><text>" + "a" * 2 * limits.MAX_RECORD,
    "JSON nesting": lambda: json.dumps(discord([said(1, embeds="HERE")])).replace('"HERE"', "[" * 10**6),
    "bare nesting": lambda: "[" * 10**6,
    "XML nesting": lambda: "<slack>" + "<a>" * 10**5,
    "blank lines": lambda: "[10:00] <a> hi" + "\n" * 2 * limits.MAX_BLANK_LINES,
    "bad rows": lambda: "time,author,text\n" + "never,a,b\n" * 1000,
}


@pytest.mark.parametrize("what", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused(what):
    channels, problems = read(PAST_THE_LIMITS[what]().encode())
    assert len(texts_of(channels)) <= 1 and len(problems) < 6
    assert "limit" in problems[-1].text or "more than" in problems[-1].text


@pytest.mark.parametrize("packing", ["zip", "gz"])
def test_a_bomb_is_refused(tmp_path, monkeypatch, packing):
    monkeypatch.setattr("adapters.exports.sources.UNPACKED_ALLOWANCE", 1 << 20)
    content = b"[" + b" " * (4 << 20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("help/2024-03-14.json", content)
    save(tmp_path / "a.gz", gzip.compress(content))
    [problem] = read(tmp_path / f"a.{packing}")[1]
    assert f"more than {limits.MAX_PACKING} times" in problem.text


SEEDS = [
    EXPORT,
    json.dumps([posted(1), posted(2, "", blocks=[{"text": "x"}])]).encode(),
    json.dumps(community({}, {})).encode(),
    XML.format("slack").encode(),
    CLEAN.encode(),
    "\n".join(map(json.dumps, RECORDS)).encode(),
    b"T1 5 Ann :  a\nT1 6 Bo :  b\n",
    b"2024-03-14 [10:26] <ann> hi\n=== bo has joined\n",
]
SPLINTERS = st.sampled_from(
    [b'"', b"\\", b"[", b"{", b"}", b",", b"null", b"9" * 20, b"1e999", b"\n", b"\r", b"\0", b"\xff"]
)


@settings(max_examples=300)
@given(st.sampled_from(SEEDS), st.integers(0, 999), st.integers(0, 12), SPLINTERS)
def test_damage_is_reported_in_one_line_and_never_raised(seed, position, removed, splinter):
    position %= len(seed)
    _, problems = read(seed[:position] + splinter + seed[position + removed :])
    assert all("\n" not in problem.text for problem in problems)
