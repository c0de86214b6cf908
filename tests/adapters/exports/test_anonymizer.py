import pytest

from adapters.exports import FORMATS, Anonymizer, Channel, Row
from adapters.exports.anonymizer import KEY_VARIABLE, stored_key
from disentangler import Message
from tests.adapters.exports.fixtures import NOON, written

NAMES = {"1": "Zoë Marchetti", "2": "|trey|", "3": "Will", "4": "田中", "5": "🦄", "U012345678": "bo"}
MESSAGES = [Message(f"m{n}", id, NOON, "hi", name) for n, (id, name) in enumerate(NAMES.items())]
ANONYMIZER = Anonymizer(
    MESSAGES, [("Quiet Back", "6"), ("zm_dev", "1"), ("ravi.k", "7"), ("linux_omar", "8")], b"key"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@Zoë Marchetti, ask ZOË or marchetti or zm_dev", "@{1}, ask {1} or {1} or {1}"),
        ("trey's idea; _trey_ said so, not treyfus", "{2}'s idea; _{2}_ said so, not treyfus"),
        ("will: it will work, says Will. Will it?", "{3}: it will work, says {3}. Will it?"),
        ("田中さん、ありがとう @🦄", "{4}さん、ありがとう @{5}"),
        ("@Quiet Back and @everyone", "@{6} and @everyone"),
        ("get back to Mr Back", "get back to Mr {6}"),
        ("see https://quietback.example/cv", "see https://{6}.example/cv"),
        ("bo: thanks bo, you are U012345678", "{0}: thanks {0}, you are {0}"),
        ("ask ravi or Omar about linux", "ask {7} or {8} about linux"),
        ("see https://team.slack.com/files/x/F1/cv.pdf", "see [address]"),
        ("write to a.b@mail.example", "write to [address]"),
    ],
)
def test_names_go_however_they_are_typed(text, expected):
    pseudonyms = [ANONYMIZER.pseudonym(id) for id in ["U012345678", *"12345678"]]
    assert ANONYMIZER.text(text) == expected.format(*pseudonyms)


def test_a_stranger_who_is_pinged_goes_too():
    assert ANONYMIZER.text("cc @some.one.") == f"cc @{ANONYMIZER.pseudonym('some')}."


def test_pseudonyms_depend_on_the_key_and_the_id_alone():
    assert Anonymizer([], key=b"key").pseudonym("1") == ANONYMIZER.pseudonym("1")
    assert (
        Anonymizer([], key=b"other").pseudonym("1") != ANONYMIZER.pseudonym("1") != ANONYMIZER.pseudonym("2")
    )


def test_the_key_is_made_once_and_kept_private(tmp_path, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / name)
    assert stored_key() == stored_key() and len(stored_key()) == 64
    assert (tmp_path / "unbraid/anonymize.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_lets_a_name_through(format):
    asked = Message("a", "U012345678", NOON, "@Zoë Marchetti how do I build it?", "bo", mentions=("1",))
    answered = Message("b", "1", NOON, "run make", "Zoë Marchetti", mentions=("U012345678",))
    channel = Channel("mpdm-marchetti--trey-1", "mpdm-marchetti--trey-1", private=True)
    text = written({channel: [Row(asked, 1), Row(answered, 1)]}, format, ANONYMIZER).decode().lower()
    assert text and not [name for name in ("zoë", "marchetti", "trey", "u012345678") if name in text]
