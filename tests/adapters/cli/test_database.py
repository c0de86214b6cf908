import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

from adapters.cli import run
from benchmarks.chat import chat
from benchmarks.files import write_jsonl
from tests.disentangler.dialogue import said

# Replays in small batches, and has itself killed at the given SQL statement, wherever that falls.
DOOMED = """
import os, signal, sqlite3, sys
from adapters.cli import database, run
left, connect, database.BATCH = int(sys.argv[1]), sqlite3.connect, 40
def count(statement):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(count)
    return connection
sqlite3.connect = traced
sys.exit(run(sys.argv[2:]))
"""


@pytest.fixture
def unbraid(capfd):
    def call(*arguments, status=0):
        assert run(list(map(str, arguments))) == status
        out, err = capfd.readouterr()
        return err if status else out

    return call


@pytest.fixture
def db(tmp_path, unbraid):
    messages = (
        said(
            "ann: How do I rotate the [bold]certificates\x1b[2J?",
            "bob: Run certbot renew",
        )
        + said(*["ann: Is there a Debian package?"] * 3, pace=3600)[2:]
    )
    messages = [replace(message, name=message.author) for message in messages]
    unbraid(
        "replay", write_jsonl(tmp_path / "help.jsonl", messages), "--db", tmp_path / "chat.db", "-m", "gap"
    )
    return tmp_path / "chat.db"


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        tables = {
            name: db.execute(f"SELECT * FROM {name}").fetchall()
            for name in ("messages", "texts", "conversations")
        }
        db.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, search, instance)")
        return tables, db.execute("SELECT * FROM terms").fetchall()


def test_replay_then_export_gives_what_predict_gives_and_is_safe_to_repeat(tmp_path, unbraid):
    source, db = write_jsonl(tmp_path / "chat.jsonl", chat(1200)), tmp_path / "chat.db"
    for _ in range(2):
        unbraid("replay", source, "--db", db)
        assert unbraid("export", "--db", db) == unbraid("predict", source)


def test_a_replay_killed_at_random_points_ends_as_if_never_interrupted(tmp_path, unbraid):
    source = write_jsonl(tmp_path / "chat.jsonl", chat(900, pace=400))
    whole, killed = tmp_path / "whole.db", tmp_path / "killed.db"
    unbraid("replay", source, "--db", whole)
    rng = random.Random(0)
    for statement in [rng.randrange(1, 40), *(rng.randrange(100, 2500) for _ in range(6))]:
        command = [sys.executable, "-c", DOOMED, str(statement), "replay", source, "--db", killed]
        assert subprocess.run(command).returncode == -9
    assert 0 < len(contents(killed)[0]["messages"]) < 900
    unbraid("replay", source, "--db", killed)
    assert contents(killed) == contents(whole)


def test_logs_whose_ids_are_line_numbers_do_not_hide_each_other(tmp_path, unbraid):
    for day in ("monday", "tuesday"):
        (tmp_path / day).mkdir()
        (tmp_path / day / "log.txt").write_text(f"[10:00] <ann> it is {day}\n[10:01] <bob> so it is\n")
        unbraid("replay", tmp_path / day / "log.txt", "--db", tmp_path / "chat.db", "-m", "gap")
    rows = [json.loads(line) for line in unbraid("export", "--db", tmp_path / "chat.db").splitlines()]
    assert len({(row["channel"], row["id"]) for row in rows}) == 4


def test_the_bots_commands_answer_from_a_database_and_text_stays_text(db, unbraid):
    found = unbraid("search", "--db", db, "rotate")
    assert "[bold]certificates" in found and "bob: Run certbot renew" in found and "\x1b" not in found
    assert "#2 Is there a Debian package?" in unbraid("unanswered", "--db", db)
    assert "#1 How do I rotate" in unbraid("unanswered", "--db", db, "--replied")
    assert "1 conversation since your last message" in unbraid("catchup", "--db", db, "--user", "bob")
    assert "2 asked, 50% got a reply" in unbraid("stats", "--db", db)
    assert "Run certbot renew" in unbraid("show", 1, "--db", db)


def test_an_anonymized_export_names_nobody(db, unbraid, monkeypatch):
    monkeypatch.setenv("UNBRAID_ANONYMIZE_KEY", "key")
    rows = [json.loads(line) for line in unbraid("export", "--db", db, "--anonymize").splitlines()]
    assert len({row["author"] for row in rows} - {"ann", "bob"}) == 2


def test_a_backup_is_a_whole_database(db, unbraid):
    copy = db.with_name("copy.db")
    unbraid("backup", "--db", db, copy)
    assert contents(copy) == contents(db)


def test_mistakes_get_one_line_and_change_nothing(db, unbraid):
    before, missing = contents(db), db.with_name("missing.db")
    for arguments, remedy in [
        (["stats", "--db", missing], "no such database"),
        (["export", "--db", db.with_name("help.jsonl")], "not a database"),
        (["export", "--db", db, "--channel", "nope"], "no such channel"),
        (["export", "--db", db, "-f", "csv", "-o", db], "never overwritten"),
        (["backup", "--db", db, db], "the database itself"),
        (["backup", "--db", db, missing / "copy.db"], "Check the path"),
        (["catchup", "--db", db, "--since", "whenever"], "not a time"),
        (["replay", db.with_name("help.jsonl"), "--db", db.parent], "Check the path"),
    ]:
        (line,) = unbraid(*arguments, status=1).splitlines()
        assert remedy in line
    assert contents(db) == before
    assert not missing.exists()
