import json
import tracemalloc
from datetime import timedelta
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from adapters.exports import Channel, Row, open_feeds
from adapters.exports.json_stream import JsonStream
from adapters.exports.spool import Feed, Page, Spool, spilled
from benchmarks.chat import chat
from benchmarks.files import write_discord
from disentangler import Message
from tests.adapters.exports.fixtures import NOON

TEXT = st.text('ab"\\{}[],: \né🙂', max_size=8)
VALUES = st.recursive(
    st.none() | st.integers(-9, 99) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=6,
)


class Trickle:
    """A file that arrives a few characters at a time."""

    def __init__(self, text, size):
        self.text, self.size = text, size

    def chunks(self):
        return (self.text[start : start + self.size] for start in range(0, len(self.text), self.size))


@given(
    VALUES, st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=5), st.integers(1, 40), st.booleans()
)
def test_json_reads_the_same_wherever_its_pieces_end(other, objects, size, pretty):
    text = json.dumps({"skipped": other, "objects": objects, "kept": other}, indent=1 if pretty else None)
    stream, found = JsonStream(Trickle(text, size)), {}
    for key in stream.keys():  # noqa: SIM118
        if key == "objects":
            found[key] = [item for batch in stream.batches(dict) for item in batch]
        else:
            found[key] = stream.value(object) if key == "kept" else stream.skip()
    stream.finish()
    assert found == {"skipped": None, "objects": objects, "kept": other}


@given(st.lists(st.lists(st.integers(1, 40), min_size=1, max_size=9), max_size=9))
def test_pages_in_any_order_give_each_message_once_in_order(tmp_path_factory, pages):
    def row(number):
        return Row(Message(str(number), "a", NOON + timedelta(seconds=number // 3), "hi"))

    feed = Feed(
        Channel("1", "help"), [Page.of(list(map(row, sorted(page, reverse=len(page) % 2)))) for page in pages]
    )
    [on_disk] = spilled([feed], tmp_path_factory.mktemp("spool"))
    expected = [row(number) for number in sorted({number for page in pages for number in page})]
    assert list(feed.rows()) == list(on_disk.rows()) == list(on_disk.portable(False).rows()) == expected


def test_memory_does_not_follow_the_size_of_the_export(tmp_path, monkeypatch):
    monkeypatch.setattr("adapters.exports.spool.HELD_BYTES", 200_000)

    def peak(count):
        path = write_discord(tmp_path / "a.json", reversed(list(chat(count))))
        tracemalloc.start()
        with open_feeds([path]) as [feed]:
            assert sum(1 for _ in feed.rows()) == count
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    assert peak(12_000) < 1.3 * peak(2000)


@given(st.lists(st.integers(0, 4), max_size=20), st.integers(0, 5000))
def test_ties_keep_the_files_order_wherever_the_spool_spills(tmp_path_factory, minutes, held):
    times = [NOON + timedelta(minutes=minute) for minute in [0, 1, *minutes]]
    rows = [Row(Message(str(number), "a", time, "hi")) for number, time in enumerate(times)]
    with patch("adapters.exports.spool.HELD_BYTES", held), patch("adapters.exports.spool.PAGE", 3):
        spool = Spool(tmp_path_factory.mktemp("spool"))
        for row in rows:
            spool.add(Channel("1", "help", file="a.csv"), [row], 100)
        [feed] = spool.feeds()
    assert list(feed.rows()) == sorted(rows, key=lambda row: row.message.timestamp)
