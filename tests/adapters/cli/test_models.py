import json
import shutil
from pathlib import Path

import pytest

from adapters.cli import run
from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import read_transcripts
from disentangler import load_model
from disentangler.holdback import HOLD_BACK, split_labels
from disentangler.model_file import read_model_file
from disentangler.validation import validate

CHAT = str(SAMPLE_CHAT)
TRAIN = ["train", CHAT, "--model", "single-pass"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(capsys, *arguments):
    assert run([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_validate_writes_the_scores_at_the_top_of_its_json(capsys):
    Path("chat.annot").write_text("T1 0 ann :  a\nT2 5 bob :  b\nT1 9 ann :  c\nT3 9000 cat :  d\n")
    scores = report(capsys, "validate", "chat.annot", "--model", "gap")
    assert (scores["one_to_one"], scores["exact_f"]) == (75, 0)
    assert scores["shen_f"] == pytest.approx(100 * (2 * 0.8 + 0.5 + 1) / 4)
    assert scores["vi"] == scores["gap"]["vi"]
    assert {"read", "predict", "score"} <= scores["seconds"].keys()


def test_validate_shows_the_pair_table_of_the_chosen_groups(capsys):
    assert run(["validate", CHAT, "--model", "classic", "--set", "discourse=false"]) == 0
    titles = {line.split("  ")[0] for line in capsys.readouterr().out.splitlines()}
    assert {"One-to-one", "Pair classifier", "chat", "content", "combined"} <= titles
    assert not {"discourse", "Link F"} & titles


def test_validate_scores_what_it_could_read_and_fails(capsys):
    assert run(["validate", CHAT, "missing.json", "--model", "gap"]) == 1
    out, err = capsys.readouterr()
    assert "One-to-one" in out and "missing.json" in err


def test_a_trained_model_keeps_its_settings_and_names_its_data(capsys):
    trained = report(capsys, *TRAIN, "-o", "ours.model", "--set", "window=4")
    assert 20 <= trained["held_back"]["messages"] <= 0.2 * trained["messages"]
    assert load_model("ours.model").history == 4
    assert read_model_file(Path("ours.model")).header.training_data == [SAMPLE_CHAT.name]


def test_holding_back_does_not_change_the_written_model(capsys):
    forest = ["train", CHAT, "--model", "classic", "--set", "classifier=forest", "--set", "trees=2"]
    assert run([*forest, "-o", "a.model"]) == 0
    assert "held-back" in capsys.readouterr().out
    assert run([*forest, "-o", "b.model", "--hold-back", "0"]) == 0
    assert "held-back" not in capsys.readouterr().out
    assert run([*forest, "-o", "c.model", "--hold-back", "0", "--seed", "1"]) == 0
    assert Path("a.model").read_bytes() == Path("b.model").read_bytes() != Path("c.model").read_bytes()


@pytest.mark.parametrize(("platform", "lines"), [("discord", 1), ("slack", 0)])
def test_training_on_discord_data_mentions_its_policy(capsys, platform, lines):
    Path("chat.json").write_text(json.dumps(json.loads(SAMPLE_CHAT.read_bytes()) | {"platform": platform}))
    assert run(["train", "chat.json", "--model", "single-pass", "-o", "ours.model"]) == 0
    assert capsys.readouterr().err.count("developer policy") == lines


@pytest.mark.parametrize("given", ["data/chat.json", "data"])
def test_an_input_is_never_overwritten(capsys, given):
    Path("data").mkdir()
    shutil.copy(SAMPLE_CHAT, "data/chat.json")
    assert run(["train", given, "--model", "single-pass", "-o", "data/chat.json"]) == 1
    assert "never overwritten" in capsys.readouterr().err
    assert Path("data/chat.json").read_bytes() == SAMPLE_CHAT.read_bytes()


def test_a_model_can_be_written_into_the_folder_that_is_read(capsys):
    shutil.copy(SAMPLE_CHAT, "chat.json")
    for _ in range(2):
        assert run(["train", ".", "--model", "single-pass", "-o", "ours.model"]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.json"], "missing.json"),
        (["--set", "windo=3"], "Did you mean window"),
        (["--set", "window=0"], "window"),
        (["--model", "gap"], "nothing to learn"),
        (["--from", "classic"], "cannot be adapted"),
        (["--from", "ours.model"], "never overwritten"),
        (["--hold-back", "20"], "Cannot hold back"),
        (["-o", "classic"], "cannot be a model file"),
        (["-o", "nowhere/ours.model"], "cannot be written"),
    ],
)
def test_a_failed_training_says_why_and_leaves_the_old_model(capsys, arguments, cause):
    Path("ours.model").write_text("old")
    assert run([*TRAIN, "-o", "ours.model", *arguments]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("ours.model", "old")]


def test_adapting_reports_the_starting_model_beside_the_trial(capsys):
    trained = report(capsys, "train", CHAT, "--from", "standard", "-o", "ours.model")
    _, held = split_labels(read_transcripts([CHAT]), HOLD_BACK)
    assert trained["start"]["vi"] == validate(load_model("standard"), held).vi
    assert trained["start"]["messages"] == trained["held_back"]["messages"]
    assert load_model("ours.model").kind == "standard"
