"""What must hold for every model, whatever it decides."""

import dataclasses
import random
from datetime import timedelta
from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.chat import chat_transcript, labelled_chat
from disentangler import (
    MODEL_NAMES,
    Anchor,
    Disentangler,
    UnbraidError,
    build_model,
    load_model,
    predict,
    train,
)

VARIANTS = {
    **{name: (name, {}) for name in MODEL_NAMES},
    **{f"classic without {group}": ("classic", {group: False}) for group in ("chat", "discourse", "content")},
    "classic short reach": ("classic", {"reach": 3}),
    "classic forest": ("classic", {"classifier": "forest", "trees": 3}),
    **{f"single-pass {v}": ("single-pass", {"variant": v}) for v in ("centroid", "A", "B", "D")},
}
ODD_TEXTS = [
    "",
    " ",
    "👍",
    "?",
    "こんにちは、質問です",
    "مرحبا",
    "```\n" + "x = y\n" * 900 + "```",
    "@ @@ :",
    "\x00",
]

every_model = pytest.mark.parametrize("variant", VARIANTS)
few_examples = settings(max_examples=4)
seeds = st.integers(0, 10_000)


@cache
def model_of(variant):
    name, chosen = VARIANTS[variant]
    if "classifier" in chosen:
        return build_model(train([chat_transcript(300)], name, chosen))
    try:
        model = load_model(name, chosen)
    except UnbraidError as error:
        if name != "semantic":
            raise
        pytest.skip(str(error))
    # These tests play each stream several times, and encoding would be nearly all of their time.
    return dataclasses.replace(model, encode=cache(model.encode)) if name == "semantic" else model


def stream(seed, count):
    """A chat of some pace and size of crowd, with odd texts, notices, bots, threads and silences mixed in."""
    rng = random.Random(seed)
    rows = labelled_chat(count, seed, people=rng.choice([8, 60, 500]), pace=rng.choice([0.5, 20, 900]))
    messages, delay = [], timedelta()
    for message, _, _ in rows:
        delay += timedelta(days=3 * (rng.random() < 0.005))
        changes = {
            "text": rng.choice(ODD_TEXTS),
            "notice": True,
            "bot": True,
            "attachments": 2,
            "threaded": message.reply_to is not None,
            "name": "Someone Renamed",
        }
        changes = {field: value for field, value in changes.items() if rng.random() < 0.03}
        if messages and rng.random() < 0.1:
            changes["text"] = f"{rng.choice(messages).display_name}: {message.text}"
        messages.append(replace(message, timestamp=message.timestamp + delay, **changes))
    return messages


def assignments(model, messages):
    return [assignment for _, assignment in predict(model, messages)]


@every_model
@few_examples
@given(seed=seeds, kept=st.integers(0, 40))
def test_predicting_a_prefix_gives_a_prefix(variant, seed, kept):
    model = model_of(variant)
    messages = stream(seed, model.history + 60)
    whole = assignments(model, messages)
    for cut in (kept, model.history + kept):
        assert assignments(model, messages[:cut]) == whole[:cut]


@every_model
@few_examples
@given(seed=seeds, share=st.floats(0, 1))
@example(seed=1, share=1.0)
def test_a_restart_changes_nothing(variant, seed, share):
    model = model_of(variant)
    messages = stream(seed, 2 * model.history + 150)
    whole = assignments(model, messages)
    stored = [(message, found.conversation) for message, found in zip(messages, whole, strict=True)]
    anchors = {message.id: Anchor(message.id, conversation) for message, conversation in stored}
    cut = int(share * (len(messages) - 50))
    last = max((conversation for _, conversation in stored[:cut]), default=0)

    engine = Disentangler(model, stored[:cut][-model.history :], last)

    assert [engine.assign(message, anchors.get(message.reply_to)) for message in messages[cut:]] == whole[
        cut:
    ]


@every_model
@few_examples
@given(seed=seeds)
def test_older_messages_leave_no_trace_after_corrections(variant, seed):
    model, rng = model_of(variant), random.Random(seed)
    messages = [replace(message, reply_to=None) for message in stream(seed, model.history + 150)]
    corrected = [
        (message, rng.choice([1, 2, 3 + index // 9])) for index, message in enumerate(messages[:-30])
    ]
    engines = [Disentangler(model, history, 9999) for history in (corrected, corrected[-model.history :])]

    long, short = ([engine.assign(message) for message in messages[-30:]] for engine in engines)

    assert long == short


@every_model
@few_examples
@given(seed=seeds)
def test_each_message_opens_the_next_conversation_or_joins_its_parents(variant, seed):
    placed, opened = {}, 0
    for message, found in predict(model_of(variant), stream(seed, 200)):
        opened += found.parent is None
        assert found.conversation == (opened if found.parent is None else placed[found.parent])
        assert 0 <= found.confidence <= 1
        assert found.native == (message.reply_to is not None)
        assert found.parent == message.reply_to or not found.native
        placed[message.id] = found.conversation
