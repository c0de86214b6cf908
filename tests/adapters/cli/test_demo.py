import re

from adapters.cli import run
from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import read_transcripts
from disentangler import load_model, predict


def test_piped_it_lists_each_message_with_the_conversation_that_predict_gives(capsys):
    assert run(["demo"]) == 0
    out = capsys.readouterr().out
    (chat,) = read_transcripts([SAMPLE_CHAT])
    expected = [
        (str(found.conversation), m.display_name) for m, found in predict(load_model(), chat.messages)
    ]
    assert re.findall(r"^ ?(\d+) [●↳] (.+?): ", out, re.MULTILINE) == expected
    assert "/unbraid unanswered" in out and "\x1b" not in out


def test_on_a_terminal_it_draws_conversations_beside_the_channel(capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100", "LINES": "30"}.items():
        monkeypatch.setenv(name, value)
    assert run(["demo", "--model", "classic", "--speed", "inf"]) == 0
    out = capsys.readouterr().out
    assert "#general, message" in out and "Conversation " in out and "One-to-one agreement" in out


def test_a_wrong_model_is_one_line(capsys):
    assert run(["demo", "--model", "nothing"]) == 1
    assert capsys.readouterr().err.startswith("error: nothing: no such model")


def test_the_sample_is_wholly_labelled_and_its_replies_keep_to_their_conversations():
    (chat,) = read_transcripts([SAMPLE_CHAT])
    labels = chat.conversations
    assert len(labels) == len(chat.messages)
    assert {labels[m.id] == labels[m.reply_to] for m in chat.messages if m.reply_to} == {True}
