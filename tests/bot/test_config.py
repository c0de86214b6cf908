import tomllib
from pathlib import Path

import msgspec
import pytest

from bot.config import Config, load_config, load_tokens
from disentangler import UnbraidError

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


def test_the_example_shows_every_key_with_its_default():
    assert load_config(EXAMPLE) == Config()
    assert tomllib.loads(EXAMPLE.read_text()) == msgspec.json.decode(msgspec.json.encode(Config()))


def test_paths_are_relative_to_the_file_and_windows_may_have_saved_it(tmp_path):
    path = tmp_path / "bot.toml"
    path.write_bytes(b'\xef\xbb\xbfdatabase = "data/chat.db"\r\nmodel = "mine.model"\r\n')
    config = load_config(path)
    assert (config.database_path, config.model) == (tmp_path / "data/chat.db", str(tmp_path / "mine.model"))


def test_the_working_folders_file_is_read_if_it_is_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config() == Config()
    Path("config.toml").write_text('model = "gap"')
    assert load_config().model == "gap"


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"databse = 'x'", "Did you mean `database`?"),
        (b"retention_days = 3", "Did you mean `history.retention_days`?"),
        (b"[taging]\nmode = 'off'", "Did you mean `tagging.mode`?"),
        (b"[discord]\ntoken = 'hunter2'", "DISCORD_TOKEN"),
        (b"[tagging]\nmode = 'loud'", "tagging.mode"),
        (b"[history]\nretention_days = -1", "history.retention_days"),
        (b"[discord]\nmoderators = [12]", "discord.moderators"),
        (b"model = gap", "line 1"),
        ("model = 'gap'".encode("utf-16"), "Save it as UTF-8"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_remedy(tmp_path, content, remedy):
    path = tmp_path / "bot.toml"
    if content:
        path.write_bytes(content)
    with pytest.raises(UnbraidError) as raised:
        load_config(path)
    (line,) = str(raised.value).splitlines()
    assert str(path) in line and remedy in line and "hunter2" not in line


@pytest.mark.parametrize(
    ("environment", "missing"),
    [
        ({}, "DISCORD_TOKEN"),
        ({"SLACK_BOT_TOKEN": "b"}, "SLACK_APP_TOKEN"),
        ({"SLACK_APP_TOKEN": "a"}, "SLACK_BOT_TOKEN"),
    ],
)
def test_a_missing_token_is_named(environment, missing):
    with pytest.raises(UnbraidError, match=missing):
        load_tokens(environment)


def test_tokens_are_trimmed_and_never_shown():
    tokens = load_tokens({"DISCORD_TOKEN": " hunter2\n"})
    assert tokens.discord == "hunter2"
    assert "hunter2" not in repr(tokens)
