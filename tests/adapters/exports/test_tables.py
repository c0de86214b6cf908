import gzip
import json
from datetime import UTC, datetime

import pytest

from tests.adapters.exports.fixtures import messages_of, read, rows_of, texts_of

CLEAN = 'time,author,text\n2024-03-05 09:15,Zoë,"café, anyone?"\n2024-03-25 17:05,Bo,"yes\nsoon"\n'
RECORDS = [
    {"Created At": "2024-03-05T09:15:00Z", "user": "Zoë", "message": "café, anyone?", "links": {"a": 1}},
    {"Created At": 1711386300000, "user": "Bo", "message": "yes\nsoon"},
]


def dated(first, second):
    return CLEAN.replace("2024-03-05 09:15", first).replace("2024-03-25 17:05", second).encode()


SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").replace("yes\r", "yes\n").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";").replace("café;", "café,").encode(),
    "tabs": CLEAN.replace(",", "\t").replace("café\t", "café,").encode(),
    "title and empty rows": f"Chat log\n\n{CLEAN.replace('time', 'TIME')},,\n\n".encode(),
    "day first": dated("05/03/2024 09:15", "25/03/2024 17:05"),
    "month first": dated("3/5/24 9:15 AM", "3/25/24 5:05 PM"),
    "dots": dated("05.03.2024 09:15", "25.03.2024 17:05"),
    "words": dated("5 March 2024 10:15 UTC+1", '"Mar 25, 2024 5:05 pm"'),
    "epoch": dated("1709630100", "1711386300000"),
    "date and time apart": dated("2024-03-05,09:15", "2024-03-25,17:05").replace(b"time", b"date,time"),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "JSON array": json.dumps(RECORDS).encode("utf-16"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(how):
    assert [(m.id, m.timestamp, m.author, m.text) for m in messages_of(SAVED_AS[how])] == [
        ("0", datetime(2024, 3, 5, 9, 15, tzinfo=UTC), "Zoë", "café, anyone?"),
        ("1", datetime(2024, 3, 25, 17, 5, tzinfo=UTC), "Bo", "yes\nsoon"),
    ]


def test_an_ambiguous_date_is_not_guessed():
    table = dated("05/03/2024 09:15", "06/03/2024 17:05")
    channels, [problem] = read(table)
    assert not channels and "05/03/2024" in problem.text and "--date-order" in problem.text
    assert messages_of(table, date_order="mdy")[0].timestamp.month == 5


def test_another_encoding_is_named_and_can_be_given():
    channels, [warning] = read(CLEAN.encode("cp1252"))
    assert len(texts_of(channels)) == 2 and "--encoding" in warning.text
    assert messages_of(CLEAN.encode("cp1252"), encoding="cp1252") == messages_of(CLEAN.encode())


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (dated("45356.38541", "45376.71180"), "day number"),
        (b"id,time,author,text\n1.06095E+18,5,a,b\n", "rounded"),
        (b"time,author,words\n5,a,b\n", "no text column"),
        (dated("09:15", "17:05"), "line 2 was skipped: '09:15' is not a date"),
        (b"time,author,text\n5,a,b,c\n", "line 2 was skipped: it has 4 cells"),
        (CLEAN.encode()[:-4], "truncated or damaged at line 3"),
    ],
)
def test_a_damaged_table_names_the_cause(table, cause):
    assert cause in read(table)[1][0].text


def test_a_bad_line_costs_only_itself():
    lines = ['{"time": 1, "auth', *map(json.dumps, RECORDS)]
    channels, [problem] = read("\n".join(lines).encode())
    assert len(texts_of(channels)) == 2 and problem.failure and "line 1 " in problem.text


def test_optional_columns_give_channels_replies_and_labels():
    table = b"channel,id,ts,user_id,user,text,reply_to,conversation\n"
    table += b"x,1,1,7,A,a,,\ny,1,2,7,A,b,,\nx,2,3,8,B,c,1.0,k\n"
    assert [channel.id for channel in read(table)[0]] == ["x", "y"]
    _, row = rows_of(table, channels=("x",))
    assert (row.message.author, row.message.name, row.message.reply_to, row.conversation) == (
        "8",
        "B",
        "1",
        "k",
    )


def test_newest_first_keeps_the_order_within_a_minute():
    assert texts_of(read(b"time,author,text\n120,a,third\n60,a,second\n60,a,first\n")[0]) == [
        "first",
        "second",
        "third",
    ]


def test_a_cut_last_line_is_called_truncated():
    channels, [problem] = read("\n".join(map(json.dumps, RECORDS)).encode()[:-5])
    assert len(texts_of(channels)) == 1 and "line 2" in problem.text and "truncated" in problem.text
