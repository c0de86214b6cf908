import json
import signal
from functools import partial

import pytest

from adapters.cli import run as command
from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import FORMATS
from adapters.web.workers import Workers
from benchmarks.serving import serving
from disentangler import load_model
from tests.adapters.web.chats import document, downloaded, finish, messages_of, run, start
from tests.adapters.web.conftest import connect


def test_each_download_is_what_the_command_line_writes(client, tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_ANONYMIZE_KEY", "secret")
    result = run(client, "predict", source="demo", settings='{"silence": 40}')
    for name, flags in [*((name, []) for name in FORMATS), ("csv", ["--anonymize"])]:
        out = tmp_path / "out"
        arguments = ["--model", "gap", "--set", "silence=40", "--format", name, "-o", str(out), *flags]
        assert command(["predict", str(SAMPLE_CHAT), *arguments]) == 0
        query = {"format": name, "anonymize": bool(flags)}
        assert client.get(f"/api/runs/{result['id']}/download", params=query).content == out.read_bytes(), (
            name
        )


def test_a_folder_is_read_whole_and_its_bad_file_is_named(client, data):
    day = [{"type": "message", "user": "U1", "ts": "1700000000.000100", "text": "hello"}]
    files = [
        ("files", ("export/users.json", json.dumps([{"id": "U1", "name": "ada"}]))),
        ("files", ("export/help/2023-11-14.json", json.dumps(day))),
        ("files", ("export/other/broken.json", "{")),
    ]
    result = finish(client, client.post("/api/runs", files=files).json()["id"])
    assert result["channels"] == [{"name": "help", "messages": 1}]
    assert client.get(f"/api/runs/{result['id']}/channels/0").json()["names"] == ["ada"]
    assert result["warnings"][0].startswith("export/other/broken.json: ")
    assert not list(data.rglob("users.json"))


def test_an_upload_keeps_to_its_own_folder(client, data):
    assert run(client, "predict", document(), name="../../../../chat.json")["name"] == "chat.json"
    assert not list(data.rglob("chat.json"))


def test_a_failure_says_what_to_do(client):
    assert finish(client, start(client, "predict", {"a": 1}))["error"].startswith(
        "chat.json: not a chat export"
    )
    assert "no labels" in finish(client, start(client, "train", document(labelled=False)))["error"]


@pytest.mark.parametrize(
    ("form", "named"),
    [
        ({"task": "guess", "source": "demo"}, "$.task"),
        ({"task": "predict"}, "`files`"),
        ({"source": "demo", "settings": "[]"}, "`settings`"),
        ({"source": "demo", "model": str(SAMPLE_CHAT)}, "`model`"),
        ({"source": "demo", "modle": "gap"}, "`modle`"),
    ],
)
def test_a_bad_form_is_refused_by_name(client, form, named):
    response = client.post("/api/runs", data=form)
    assert response.status_code == 400
    assert named in response.json()["error"]
    assert client.get("/api/runs").json() == []


def test_a_damaged_record_fails_only_its_own_run(client, data):
    damaged, _ = (run(client, "predict", document())["id"] for _ in range(2))
    (data / "local" / "runs" / damaged / "run.json").write_text("{")
    assert [each["state"] for each in client.get("/api/runs").json()] == ["done", "failed"]


@pytest.mark.parametrize("name", ["csv", "jsonl", "codi"])
def test_predictions_uploaded_again_are_not_labels_but_annotations_are(client, name):
    for task, expected in (("predict", [0, 0, 0]), ("annotate", [1, 2, 1])):
        earlier = run(client, task, document(3))["id"]
        file = client.get(f"/api/runs/{earlier}/download?format={name}").content
        again = client.post("/api/runs", data={"task": "annotate"}, files={"files": ("f", file)}).json()["id"]
        finish(client, again)
        assert client.get(f"/api/runs/{again}/channels/0/labels").json() == expected


def test_threads_can_be_the_labels(client):
    report = run(client, "validate", document(labelled=False), labels="threads")["report"]
    # With its replies hidden, the gap rule leaves the first message alone and joins the other eleven.
    assert (report["gold_conversations"], report["one_to_one"]) == (2, pytest.approx(100 * 7 / 12))


def test_edited_labels_drop_only_the_links_that_they_contradict(client):
    community = document(6)
    for number, message in enumerate(messages_of(community)):
        message["links"] = [message.pop("replyTo", f"m{number}")]
    result = run(client, "annotate", community)
    path = f"/api/runs/{result['id']}/channels/0/labels"
    assert client.patch(path, json={"2": 900, "5": 0}).status_code == 204
    assert "`6`" in client.patch(path, json={"0": 5, "6": 1}).json()["error"]
    assert client.get(path).json() == [1, 2, 900, 2, 1, 0]
    rows = downloaded(client, result)
    assert [row["conversation"] and str(row["conversation"]) for row in rows] == [
        "1",
        "2",
        "3",
        "2",
        "1",
        None,
    ]
    assert [row["parent"] for row in rows] == [None, None, None, "m1", None, None]


def test_a_trained_model_can_be_downloaded_and_warns_of_its_own_data(client, tmp_path):
    trained = run(client, "train", source="demo", model="classic", settings='{"window": 100}')
    (tmp_path / "m.model").write_bytes(client.get(f"/api/runs/{trained['id']}/model").content)
    assert load_model(tmp_path / "m.model").kind == "classic"
    assert client.get("/api/models").json()[-1]["settings"]["window"]["default"] == 100
    assert "flatter" in run(client, "validate", source="demo", model=trained["id"])["warnings"][0]


def test_training_holds_up_nothing_and_cancelling_leaves_nothing(client, data):
    slow = json.dumps({"classifier": "forest", "trees": 1000, "leaf": 1, "reach": 200})
    trainings = [start(client, "train", source="demo", model="classic", settings=slow) for _ in range(3)]
    assert client.post("/api/predict", json=document()).status_code == 200
    run(client, "predict", document())
    for training in trainings:
        assert client.get(f"/api/runs/{training}").json()["state"] == "running"
    for training in reversed(trainings):
        assert client.delete(f"/api/runs/{training}").status_code == 204
        assert client.get(f"/api/runs/{training}").status_code == 404
        assert not list(data.rglob(training))


async def test_a_worker_that_ctrl_c_reaches_fails_only_its_work():
    with pytest.raises(OSError, match="server stopped"):
        await Workers().call(partial(signal.default_int_handler, signal.SIGINT, None))


def test_a_restart_keeps_labels_and_reports_the_run_that_it_cut_off(tmp_path):
    with serving(tmp_path, "--model", "gap") as address, connect(address) as client:
        labels = f"/api/runs/{run(client, 'annotate', document(3, labelled=False))['id']}/channels/0/labels"
        client.patch(labels, json={"1": 4})
        cut_off = start(
            client,
            "train",
            source="demo",
            model="classic",
            settings='{"classifier": "forest", "trees": 1000}',
        )
    with serving(tmp_path, "--model", "gap") as address, connect(address) as client:
        assert client.get(labels).json() == [0, 4, 0]
        assert "server stopped" in finish(client, cut_off)["error"]
