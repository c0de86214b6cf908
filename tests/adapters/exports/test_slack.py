import shutil
import zipfile

import pytest

from adapters.exports import Channel, read_transcripts
from adapters.exports.records import ReadOptions
from adapters.exports.slack_rules import slack_text
from tests.adapters.exports.fixtures import messages_of, posted, read, save, texts_of, ts, workspace


@pytest.mark.parametrize(
    ("markup", "text", "mentions"),
    [
        ("<@U1> &amp;lt; <@U9|old> <@U8>", "@Ann &lt; @old @U8", ("U1", "U9", "U8")),
        ("&lt;@U1&gt; is typed, not a mention", "<@U1> is typed, not a mention", ()),
        ("<#C1|help> <!here> <!subteam^S1|@ops>", "#help @here @ops", ()),
        ("<https://a.example/?b=1&amp;c=2|docs>", "docs (https://a.example/?b=1&c=2)", ()),
        ("<http://a.example|a.example> <mailto:x@a.example|x@a.example>", "http://a.example x@a.example", ()),
        ("<https://files.example/a.png?t=xoxe-12-34-ab>", "https://files.example/a.png", ()),
    ],
)
def test_markup_reads_as_it_does_in_slack(markup, text, mentions):
    assert slack_text(markup, {"U1": "Ann"}.get) == (text, mentions)


def test_a_folder_a_zip_and_a_rewrapped_zip_agree(tmp_path):
    root = workspace(tmp_path / "outer/export", help=[posted(1, "hi <@U2>")], misc=[posted(2)])
    plain, wrapped = (shutil.make_archive(tmp_path / p.name, "zip", p) for p in (root, root.parent))
    channels, problems = read(root)
    assert list(channels) == [Channel("C1", "help", "slack", "T1"), Channel("C2", "misc", "slack", "T1")]
    assert texts_of(channels) == ["hi @Bo", "hello"] and not problems
    assert read(plain) == read(wrapped) == read(root, plain) == (channels, [])


def test_one_channel_or_one_day_still_finds_the_lists(tmp_path, monkeypatch):
    root = workspace(tmp_path, help=[posted(1)], misc=[posted(2)])
    monkeypatch.chdir(root / "misc")
    for given in (root / "misc", root / "misc/2024-03-14.json", ".", "2024-03-14.json"):
        [(channel, [row])] = read(given)[0].items()
        assert (channel.id, row.message.name) == ("C2", "Ann Lee")


def test_only_what_people_wrote_is_read(tmp_path):
    rows = [
        posted(5, "later", edited={"user": "U1", "ts": ts(6)}),
        posted(6, "later", subtype="message_changed", original={"ts": ts(5)}),
        posted(1, "<@U1> has joined the channel", subtype="channel_join"),
        posted(2, "This message was deleted.", subtype="tombstone"),
        posted(3, "earlier", thread_ts="0000000000.000000"),
    ]
    root = workspace(tmp_path, help=rows)
    save(root / "help/canvas_in_the_conversation.json", [{"id": "F1"}])
    save(root / "help/attachments/F1-data.csv", "time,author,text\n1,a,b\n")
    save(root / "integration_logs.json", [{"user_id": "U1", "date": "1"}])
    assert [(m.text, m.reply_to) for m in messages_of(root)] == [("earlier", None), ("later", None)]


def test_threads_join_across_days(tmp_path):
    root = workspace(tmp_path, help=[posted(1, thread_ts=ts(1))])
    later = [posted(90_000, thread_ts=ts(1)), posted(90_001, thread_ts=ts(1), subtype="thread_broadcast")]
    save(root / "help/2024-03-15.json", later)
    assert [(m.reply_to, m.threaded) for m in messages_of(root)] == [
        (None, False),
        (ts(1), True),
        (ts(1), False),
    ]


def test_authors_and_texts_are_found_wherever_they_stand(tmp_path):
    words = [{"type": "user", "user_id": "U2"}, {"type": "text", "text": " a<b"}]
    rows = [
        posted(1, user="U5", user_profile={"display_name": "Guest"}),
        posted(2, "", user=None, bot_id="B1", username="ci", attachments=[{"fallback": "built"}]),
        posted(3, user=None, subtype="file_comment", comment={"user": "U2", "comment": "nice"}),
        posted(4, None, blocks=[{"type": "rich_text", "elements": [{"elements": words}]}]),
        posted(5, "", user="U404", files=[{"mode": "hidden_by_limit"}]),
    ]
    assert [
        (m.display_name, m.text, m.bot, m.attachments) for m in messages_of(workspace(tmp_path, help=rows))
    ] == [
        ("Guest", "hello", False, 0),
        ("ci", "built", True, 0),
        ("Bo", "nice", False, 0),
        ("Ann Lee", "@Bo a<b", False, 0),
        ("U404", "", False, 1),
    ]


@pytest.fixture
def with_secrets(tmp_path):
    root = workspace(tmp_path, help=[posted(1, "public")])
    save(root / "groups.json", [{"id": "C7", "name": "mods"}])
    save(root / "dms.json", [{"id": "D1"}])
    for name in ("mods", "D1", "mpdm-ann--bo-1"):
        save(root / name / "2024-03-14.json", [posted(1, name)])
    return root


def test_private_channels_are_read_only_when_asked_for(with_secrets):
    channels, [warning] = read(with_secrets)
    assert texts_of(channels) == ["public"]
    assert not warning.failure and "--private" in warning.text and "mods" not in warning.text
    assert len(read(with_secrets, private=True)[0]) == 4
    assert texts_of(read(with_secrets, channels=("#Mods",))[0]) == ["mods"]
    assert texts_of(read(with_secrets / "mods")[0]) == ["mods"]


def test_a_damaged_list_does_not_let_private_channels_through(with_secrets):
    save(with_secrets / "groups.json", '[{"id": "C7", "na')
    channels, problems = read(with_secrets)
    assert texts_of(channels) == ["public"]
    assert "groups.json" in problems[0].text


def test_zip_names_are_utf8_without_the_flag(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cafXX/2024-03-14.json", save(tmp_path / "day", [posted(1)]).read_bytes())
    save(tmp_path / "a.zip", (tmp_path / "a.zip").read_bytes().replace(b"cafXX", "café".encode()))
    assert [channel.name for channel in read(tmp_path / "a.zip")[0]] == ["café"]


def test_channels_of_two_workspaces_stay_apart_without_lists(tmp_path):
    for team in "ab":
        save(tmp_path / team / "general/2024-03-14.json", [posted(1, team)])
    assert [channel.id for channel in read(tmp_path)[0]] == ["general", "general~2"]


def test_slackdump_nests_replies(tmp_path):
    starter = posted(1, thread_ts=ts(1))
    nested = starter | {"slackdump_thread_replies": [starter, posted(3, thread_ts=ts(1))]}
    save(tmp_path / "C1.json", {"channel_id": "C1", "messages": [nested, posted(2)], "name": "help"})
    save(tmp_path / "D0123ABCDE.json", {"channel_id": "D0123ABCDE", "name": "", "messages": [posted(1)]})
    [(channel, rows)] = read(tmp_path)[0].items()
    assert (channel.id, channel.name) == ("C1", "help")
    assert [(row.message.id, row.message.reply_to) for row in rows] == [
        (ts(1), None),
        (ts(2), None),
        (ts(3), ts(1)),
    ]


def test_threads_become_labels_and_are_hidden(tmp_path):
    rows = [
        posted(1),
        posted(2),
        posted(3, thread_ts=ts(1)),
        posted(4, thread_ts=ts(0)),
        posted(5, thread_ts=ts(0)),
    ]
    root = workspace(tmp_path, help=rows, unthreaded=[posted(1), posted(2)])
    threaded, unthreaded = read_transcripts([root], ReadOptions(labels="threads"))
    assert list(threaded.conversations.values()) == [ts(1), ts(2), ts(1), ts(0), ts(0)]
    assert not any(message.reply_to or message.threaded for message in threaded.messages)
    assert unthreaded.conversations == {}
