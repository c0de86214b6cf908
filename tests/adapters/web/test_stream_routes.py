import msgspec
import pytest

from benchmarks.chat import chat
from benchmarks.serving import serving
from disentangler import load_model, predict
from tests.adapters.web.conftest import connect


def send(client, channel, message):
    fields = ("id", "author", "text", "timestamp", "name", "reply_to", "mentions")
    body = msgspec.json.encode({field: getattr(message, field) for field in fields})
    return client.post(f"/api/stream/{channel}", content=body).json()


def test_streaming_equals_batch_through_a_restart_and_repeats(tmp_path):
    messages = list(chat(60, pace=1500))
    expected = [msgspec.to_builtins(assignment) for _, assignment in predict(load_model("gap"), messages)]
    for part in (slice(0, 40), slice(30, 60)):
        with serving(tmp_path, "--model", "gap") as address, connect(address) as client:
            assert [send(client, "general", message) for message in messages[part]] == expected[part]


def test_an_erased_message_stays_erased_and_an_erased_channel_starts_again(client):
    first, second = ({"id": id, "author": 7, "text": "hello"} for id in (1, 2))
    client.post("/api/stream/erased", json=first)
    assert client.post("/api/stream/erased", json=second).json()["parent"] == "1"
    assert client.delete("/api/stream/erased/messages/1").status_code == 204
    assert client.post("/api/stream/erased", json=first).status_code == 410
    assert client.delete("/api/stream/erased").status_code == 204
    assert client.post("/api/stream/erased", json=second | {"id": 3}).json()["parent"] is None


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"id": ""}, "$.id"),
        ({"text": None}, "$.text"),
        ({"timestamp": "soon"}, "`timestamp`"),
        ({"replyTo": "1"}, "`replyTo`"),
    ],
)
def test_a_bad_message_is_refused_by_name(client, fields, named):
    response = client.post("/api/stream/bad", json={"id": "1", "author": "a", "text": ""} | fields)
    assert response.status_code == 400
    assert named in response.json()["error"]
