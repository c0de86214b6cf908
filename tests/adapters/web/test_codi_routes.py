import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import read_transcripts
from disentangler import load_model, predict
from disentangler.validation import validate
from tests.adapters.web.chats import document, messages_of
from tests.adapters.web.conftest import connect


def conversations(response):
    assert response.status_code == 200, response.text
    return [message["conversation"] for message in messages_of(response.json())]


def by_library(model):
    (chat,) = read_transcripts([SAMPLE_CHAT])
    return [f"T{assignment.conversation}" for _, assignment in predict(model, chat.messages)]


def test_predict_returns_the_document_with_only_conversations_changed(client):
    sent = document(4, note={"kept": [1, None]})
    messages_of(sent).reverse()
    messages_of(sent)[0]["reactions"] = ["👍"]
    sent["channels"] += [{"id": "empty", "messages": []}, document(2, labelled=False)["channels"][0]]
    expected = copy.deepcopy(sent)
    for channel in expected["channels"]:
        for message in channel["messages"]:
            message["conversation"] = f"T{int(message['id'][1:]) % 2 + 1}"
    assert client.post("/api/predict", json=sent).json() == expected


@pytest.mark.parametrize("bits", [[1, 1, 1], [0, 0, 1], [1, 0, 0]])
def test_features_choose_the_classic_models_groups(client, sample, bits):
    model = load_model("classic", dict(zip(("chat", "discourse", "content"), map(bool, bits), strict=True)))
    assert conversations(client.post("/api/predict", json=sample | {"features": bits})) == by_library(model)


def test_a_named_model_takes_settings(client, sample):
    response = client.post("/api/predict?model=gap", json=sample | {"settings": {"silence": 30}})
    assert (
        conversations(response)
        == by_library(load_model("gap", {"silence": 30}))
        != by_library(load_model("gap"))
    )


def test_what_was_trained_predicts_until_it_is_forgotten(client, sample, data):
    assert client.post("/api/train", json=sample | {"features": [1, 0, 1]}).json()["model"] == "trained"
    trained = by_library(load_model(data / "local" / "trained.model"))
    assert conversations(client.post("/api/predict", json=sample)) == trained != by_library(load_model("gap"))
    client.delete("/api/train")
    assert conversations(client.post("/api/predict", json=sample)) == by_library(load_model("gap"))


def test_validation_matches_the_library_and_is_kept_under_codis_names(client, sample):
    expected = validate(load_model("classic"), read_transcripts([SAMPLE_CHAT]))
    report = client.post("/api/validate", json=sample | {"features": [1, 1, 1]}).json()
    assert (report["one_to_one"], report["gap"]["vi"]) == (expected.one_to_one, expected.gap.vi)

    latest = client.get("/api/statistics").json()
    assert latest["type"] == "validation"
    assert latest["statistics"]["Chat"]["f1_score"] == expected.pairs["chat"].f / 100
    assert latest["statistics"]["Combined-clustering"]["f1_score"] == expected.shen_f / 100
    assert [m["conversationId"] for m in messages_of(latest)] == by_library(load_model("classic"))
    assert [m["conversationId"] for m in messages_of(latest["gold"])] == [
        m["conversation"] for m in messages_of(sample)
    ]

    client.post("/api/predict", json=document(2))
    assert client.get("/api/statistics/", follow_redirects=True).json()["type"] == "prediction"
    assert messages_of(client.get("/api/statistics/prediction").json())[1]["author_username"] == "bo"
    assert client.get("/api/statistics/validation").json() == latest


def test_converted_annot_can_be_validated(client):
    annot = "T1 0 ada :  hello\nT1 9 bo :  ada: hi\nT2 9000 cy :  anyone?\n"
    converted = client.post("/api/convert", content=annot, headers={"Content-Type": "text/plain"})
    assert conversations(converted) == ["T1", "T1", "T2"]
    assert client.post("/api/validate", content=converted.content).json()["one_to_one"] == 100


def with_message(**fields):
    community = document(3)
    changed = messages_of(community)[1] | fields
    messages_of(community)[1] = {key: value for key, value in changed.items() if value is not ...}
    return community


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("predict", {}, "`channels`"),
        ("predict", [], "Expected `object`"),
        ("predict", with_message(authorId=...), "`authorId` - at `$.channels[0].messages[1]`"),
        ("predict", with_message(content=7), "$.channels[0].messages[1].content"),
        ("predict", with_message(content="x" * 100_001), "$.channels[0].messages[1].content"),
        ("predict", with_message(timestamp="soon"), "$.channels[0].messages[1].timestamp"),
        ("predict", with_message(id="m0"), "`id`"),
        ("predict", document(features=[1, 1]), "$.features"),
        ("predict", document(features=[1, 2, 1]), "$.features[1]"),
        ("predict", document(features=[0, 0, 0]), "`features`"),
        ("predict", document(settings={"silense": 1}), "'silense'"),
        ("predict?model=chat.model", document(), "`model`"),
        ("train?model=semantic", document(settings={"encoder": "a/folder"}), "'encoder'"),
        ("validate", document(labelled=False), "`conversation`"),
        ("train", document(labelled=False), "`conversation`"),
        ("convert", {"a": 1}, "The body"),
    ],
)
def test_a_bad_body_is_refused_by_name(client, path, body, named):
    response = client.post(f"/api/{path}", json=body)
    assert response.status_code == 400
    assert named in response.json()["error"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_document_saved_on_windows_gives_the_same_answer(client, encoding):
    saved = json.dumps(document(), indent=1).replace("\n", "\r\n").encode(encoding)
    assert (
        client.post("/api/predict", content=saved).json()
        == client.post("/api/predict", json=document()).json()
    )


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(
    st.sampled_from(["id", "authorId", "timestamp", "content", "conversation", "replyTo", "links"]), VALUES
)
def test_any_value_in_a_message_is_answered_or_refused(address, field, value):
    with connect(address) as client:
        assert client.post("/api/predict", json=with_message(**{field: value})).status_code in (200, 400)
        assert client.get("/api/statistics").status_code in (200, 404)
