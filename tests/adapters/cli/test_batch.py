import gzip
import json
import subprocess
import sys

import pytest

from adapters.cli import run
from benchmarks.chat import chat
from benchmarks.files import write_codi, write_discord, write_slack
from disentangler import load_model, predict
from tests.adapters.exports.fixtures import discord, posted, said, save, workspace

UNBRAID = [sys.executable, "-m", "adapters.cli"]


@pytest.fixture
def unbraid(capfd, tmp_path, monkeypatch):
    """Runs in a folder that holds help.json. Gives the exit status, standard output and error lines."""
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "help.json", discord([said(1), said(100), said(90_000)]))

    def call(line):
        status = run(line.split())
        out, err = capfd.readouterr()
        return status, out, err.splitlines()

    return call


def column(out, key):
    return [json.loads(line)[key] for line in out.splitlines()]


@pytest.mark.parametrize("write", [write_codi, write_discord])
def test_predict_gives_what_the_library_gives(unbraid, tmp_path, monkeypatch, write):
    monkeypatch.setattr("adapters.exports.spool.HELD_BYTES", 50_000)
    monkeypatch.setattr("adapters.exports.predicting._REMEMBER_ALL", 0)
    write(tmp_path / "chat.json", chat(600))
    status, out, err = unbraid("predict chat.json")
    expected = [assignment for _, assignment in predict(load_model(), chat(600))]
    assert (status, err) == (0, [])
    assert column(out, "conversation") == [assignment.conversation for assignment in expected]
    assert column(out, "parent") == [assignment.parent for assignment in expected]


def test_settings_reach_the_model(unbraid):
    assert column(unbraid("predict help.json -m gap")[1], "conversation") == [1, 1, 2]
    assert column(unbraid("predict help.json -m gap --set silence=5")[1], "conversation") == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--since 2024-03-15", ["90000"]),
        ("--until 2024-03-14", ["1", "100"]),
        ("--until 2024-03-14T12:01 --channel #HELP", ["1"]),
        ("--until 9999-12-31 --channel 500", ["1", "100", "90000"]),
    ],
)
def test_filters(unbraid, options, ids):
    assert column(unbraid(f"convert help.json {options}")[1], "id") == ids


@pytest.mark.parametrize(
    ("line", "status", "named"),
    [
        ("predict nothing.json", 1, "nothing.json: no such file"),
        ("predict help.json --model nothing", 1, "nothing: no such model"),
        ("predict help.json --model help.json", 1, "not a usable model"),
        ("predict help.json --set silence", 1, "KEY=VALUE"),
        ("predict help.json --format pdf", 1, "--format pdf"),
        ("predict help.json -o out.xlsx", 1, "Add --format"),
        ("predict help.json -o no/out.csv", 1, "no/out.csv"),
        ("predict help.json -o ./help.json", 1, "never overwritten"),
        ("predict . -o help.json", 1, "never overwritten"),
        ("predict help.json --channel hlep", 1, "It has: help"),
        ("predict help.json --since yesterday", 1, "--since yesterday"),
        ("predict help.json --since 2025-01-02 --until 2025-01-01", 1, "Swap"),
        ("predict help.json --encoding zip", 1, "--encoding zip"),
        ("predict help.json --jobs 0", 1, "--jobs 0"),
        ("convert help.json --format qa", 1, "Use `predict`"),
        ("predict help.json --fromat csv", 2, "--format"),
        ("predict", 2, "unbraid predict --help"),
    ],
)
def test_a_failure_is_one_line(unbraid, line, status, named):
    got, out, [error] = unbraid(line)
    assert (got, out) == (status, "") and error.startswith("error: ") and named in error


def test_a_bad_file_leaves_the_others_done_and_an_old_result_alone(unbraid, tmp_path):
    save(tmp_path / "cut.json", '{"guild": {')
    status, _, [error] = unbraid("predict cut.json help.json -m gap -o out.jsonl")
    assert status == 1 and "cut.json: truncated" in error
    partial = (tmp_path / "out.jsonl").read_text()
    assert len(column(partial, "id")) == 3
    save(tmp_path / "out.jsonl", "old")
    status, _, err = unbraid("predict cut.json help.json -m gap -o out.jsonl")
    assert status == 1 and "partial-out.jsonl" in err[-1]
    assert (tmp_path / "out.jsonl").read_text() == "old" and (
        tmp_path / "partial-out.jsonl"
    ).read_text() == partial


def test_links_cover_the_labelled_lines_and_never_replace_the_gold(unbraid, tmp_path):
    save(tmp_path / "day.raw.txt", "[10:00] <ann> hi\n" * 3)
    save(tmp_path / "day.annotation.txt", "2 2 -\n")
    assert unbraid("predict day.raw.txt -m gap -f links")[1] == "day.annotation.txt:1 2 -\n"
    assert "never overwritten" in unbraid("predict day.raw.txt -m gap -o day.annotation.txt")[2][0]


def test_anonymize_knows_members_who_never_wrote(unbraid, tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_ANONYMIZE_KEY", "secret")
    workspace(tmp_path / "slack", help=[posted(1, "<@U2> is Bo Quist; I am alee")])
    out = unbraid("convert slack --anonymize")[1]
    [author], [[mentioned]] = column(out, "author"), column(out, "mentions")
    assert column(out, "text") == [f"@{mentioned} is {mentioned}; I am {author}"]
    assert "Ann" not in out and "U1" not in out and unbraid("convert slack --anonymize")[1] == out


@pytest.fixture
def alone(unbraid, tmp_path):
    """What one process writes for several channels and a bad file."""
    write_slack(tmp_path / "slack.zip", {f"channel-{n}": chat(300, n, pace=900) for n in range(5)})
    return unbraid("predict slack.zip help.json nothing")


def test_jobs_give_the_same_bytes(unbraid, alone):
    assert len(alone[1].splitlines()) == 1503
    assert unbraid("predict slack.zip help.json nothing --jobs 2") == alone


def test_a_dask_cluster_gives_the_same_bytes(unbraid, alone):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        status, out, _ = unbraid(
            f"predict slack.zip help.json nothing --scheduler {cluster.scheduler_address}"
        )
    assert (status, out) == alone[:2]


def test_gzip_on_standard_input_and_a_reader_that_leaves_early(tmp_path):
    packed = gzip.compress(write_codi(tmp_path / "chat.json", chat(3000)).read_bytes())
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*UNBRAID, "predict", "-", "-m", "gap"], **pipes) as process:
        process.stdin.write(packed)
        process.stdin.close()
        assert json.loads(process.stdout.readline())["conversation"] == 1
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_file_on_standard_input_is_not_overwritten_either(tmp_path):
    path = save(tmp_path / "help.json", discord([said(1)]))
    with path.open() as file:
        result = subprocess.run([*UNBRAID, "convert", "-", "-o", path], stdin=file, capture_output=True)
    assert result.returncode == 1 and b"never overwritten" in result.stderr
