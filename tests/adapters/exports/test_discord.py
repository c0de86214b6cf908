from datetime import UTC, datetime

import pytest

from adapters.exports import Channel
from tests.adapters.exports.fixtures import NOON, discord, messages_of, person, read, said, save, texts_of

THREAD = {"id": "2", "type": "GuildPublicThread", "categoryId": "500", "category": "help", "name": "aside"}


def test_a_channel_carries_the_platforms_ids(tmp_path):
    channels, _ = read(
        save(tmp_path / "any.name", discord([said(0, timestamp="2024-03-14T14:00:00.0+02:00")]))
    )
    [(channel, [row])] = channels.items()
    assert channel == Channel("500", "help", "discord", "9", "Guild")
    assert (row.message.author, row.message.name) == ("7", "Ann Lee")
    assert row.message.timestamp.isoformat() == NOON.isoformat()


def test_the_oldest_exports_need_no_nickname_type_or_mentions(tmp_path):
    entry = {"id": 1, "timestamp": NOON.isoformat(), "content": "hi", "author": {"id": 7, "name": "ann"}}
    [message] = messages_of(save(tmp_path / "a.json", discord([entry])))
    assert (message.id, message.author, message.name, message.text) == ("1", "7", "ann", "hi")


def test_partitions_join_and_replies_cross_them(tmp_path):
    save(tmp_path / "help [500].json", discord([said(1), said(2)]))
    save(
        tmp_path / "help [500] [part 2].json", discord([said(3, type="Reply", reference={"messageId": "1"})])
    )
    save(tmp_path / "help [500] [part 10].json", discord([said(4)]))
    assert [(m.id, m.reply_to) for m in messages_of(tmp_path)] == [
        ("1", None),
        ("2", None),
        ("3", "1"),
        ("4", None),
    ]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_of_overlapping_exports_the_latest_edit_is_kept(tmp_path, names):
    save(tmp_path / f"{names[0]}.json", discord([said(1), said(2, "tpyo")]))
    save(
        tmp_path / f"{names[1]}.json",
        discord([said(2, "typo", timestampEdited="2024-03-15T00:00:00Z"), said(3)]),
    )
    assert [(m.id, m.text) for m in messages_of(tmp_path)] == [("1", "hello"), ("2", "typo"), ("3", "hello")]


def test_newest_first_is_put_in_order_even_within_one_instant(tmp_path):
    entries = [said(11), said(10, timestamp=NOON.isoformat()), said(9, timestamp=NOON.isoformat())]
    assert [m.id for m in messages_of(save(tmp_path / "a.json", discord(entries)))] == ["9", "10", "11"]


def test_a_thread_joins_its_channel_and_its_starter_counts_once(tmp_path):
    save(tmp_path / "a.json", discord([said(1), said(2), said(4)]))
    inside = [said(2), said(3, "", type="21"), said(5), said(6, type="Reply", reference={"messageId": "5"})]
    save(tmp_path / "threads/b.json", discord(inside, **THREAD))
    assert [(m.id, m.reply_to, m.threaded) for m in messages_of(tmp_path)] == [
        ("1", None, False),
        ("2", None, False),
        ("4", None, False),
        ("5", "2", True),
        ("6", "5", True),
    ]


def test_a_private_thread_stays_out_of_its_channel(tmp_path):
    save(tmp_path / "a.json", discord([said(1)]))
    save(tmp_path / "b.json", discord([said(3)], **THREAD | {"type": "GuildPrivateThread"}))
    assert [(channel.id, channel.private) for channel in read(tmp_path)[0]] == [("500", False), ("2", True)]


@pytest.mark.parametrize("content", ["@Bo Q hi :wave: #help", "<@!8> hi <a:wave:123> <#500>"])
def test_mentions_read_the_same_as_names_or_ids(tmp_path, content):
    entry = said(1, content, mentions=[person("8", "bo", "Bo Q")])
    [message] = messages_of(save(tmp_path / "a.json", discord([entry])))
    assert (message.text, message.mentions) == ("@Bo Q hi :wave: #help", ("8",))


def test_pins_forwards_and_crossposts_are_not_replies_but_early_replies_are(tmp_path):
    here = {"messageId": "1", "channelId": "500"}
    entries = [
        said(1),
        said(2, "Pinned a message.", type="ChannelPinnedMessage", reference=here),
        said(3, "", reference=here | {"type": "Forward"}, forwardedMessage={"content": "passed on"}),
        said(4, "", reference=here),
        said(5, "news", reference=here | {"channelId": "600"}),
        said(6, "early reply", reference=here),
        said(7, "to nothing", type="Reply", reference={"messageId": None}),
    ]
    messages = messages_of(save(tmp_path / "a.json", discord(entries)))
    assert [m.id for m in messages] == ["1", "3", "4", "5", "6", "7"]
    assert {m.id: m.reply_to for m in messages if m.reply_to} == {"6": "1"}
    assert messages[1].text == "passed on"


def test_blank_texts_name_the_missing_intent_but_pictures_do_not(tmp_path):
    channels, [problem] = read(save(tmp_path / "a.json", discord([said(1, ""), said(2, "")])))
    assert not channels and problem.failure and "Message Content" in problem.text
    [picture] = messages_of(save(tmp_path / "b.json", discord([said(1, "", attachments=[{"url": "x"}])])))
    assert picture.attachments == 1


def test_an_empty_channel_is_no_failure(tmp_path):
    save(tmp_path / "a.json", discord([], id="501"))
    save(tmp_path / "b.json", discord([said(1)]))
    assert len(messages_of(tmp_path)) == 1


def test_the_csv_of_2019(tmp_path):
    header = "AuthorID;Author;Date;Content;Attachments;Reactions;\n"
    line = '"7";"ann#0042";"05-Dec-19 01:20 PM";"a;\nb";"";"";\n'
    first, second = messages_of(save(tmp_path / "a.csv", header + line + line))
    assert (first.author, first.name, first.text) == ("7", "ann", "a;\nb")
    assert first.timestamp == datetime(2019, 12, 5, 13, 20, tzinfo=UTC)
    assert first.id != second.id


def test_csv_parts_join_without_doubling_their_overlap(tmp_path):
    header = "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    lines = [
        f'"7","ann","2024-03-14T12:00:0{n}.1230000+01:00","m{n}","https://a,https://b",""\n' for n in range(3)
    ]
    save(tmp_path / "Guild - Text - help [100000000000000500].csv", header + lines[0] + lines[1])
    save(tmp_path / "Guild - Text - help [100000000000000500] [part 2].csv", header + lines[1] + lines[2])
    channels, _ = read(tmp_path)
    [(channel, rows)] = channels.items()
    assert (channel.id, channel.name, channel.platform) == ("100000000000000500", "help", "discord")
    assert texts_of(channels) == ["m0", "m1", "m2"]
    assert rows[0].message.attachments == 2
