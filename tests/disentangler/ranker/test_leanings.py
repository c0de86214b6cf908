"""The three fixed preferences, seen on a network that has learned nothing."""

from dataclasses import replace as changed
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from disentangler import load_model
from disentangler.ranker.layout import NETWORK
from tests.disentangler.dialogue import said

MODEL = load_model("standard")


def chances(messages, conversations, **leanings):
    """For the last message: of opening, and then of following each earlier one, latest first."""
    network = np.zeros(1, NETWORK)
    for name, value in leanings.items():
        network[name] = value
    scorer = changed(MODEL, network=network).scorer()
    for message, conversation in zip(messages[:-1], conversations, strict=True):
        scorer.read(message)
        scorer.place(conversation)
    scorer.read(messages[-1])
    scorer.choose()
    return scorer.window["probabilities"][0, : len(messages)]


def test_without_them_all_options_are_alike():
    assert chances(said(*["ann: hi"] * 4), [1, 1, 2]) == pytest.approx([0.25] * 4)


def test_a_slow_channel_opens_more_readily_than_a_brisk_one():
    slow, brisk = (chances(said(*["ann: hi"] * 9, pace=pace), [1] * 8, opening_bias=1) for pace in (3600, 5))

    assert slow[0] > 1.5 * brisk[0]


@given(pace=st.integers(1, 300))
def test_an_unusual_silence_favours_opening_and_a_usual_one_does_not(pace):
    *earlier, last = said(*["ann: hi"] * 9, pace=pace)
    late = replace(last, timestamp=last.timestamp + timedelta(seconds=100 * pace + 600))

    usual, unusual = (chances([*earlier, each], [1] * 8, silence_bias=1) for each in (last, late))

    assert unusual[0] > 1 / 9 > usual[0]


@given(length=st.integers(2, 9), pace=st.integers(1, 3600))
def test_a_conversation_that_has_just_opened_is_preferred_to_one_that_has_run(length, pace):
    messages = said(*["ann: hi"] * (length + 2), pace=pace)

    _, young, *old = chances(messages, [1] * length + [2], youth_bias=1)

    assert young > max(old)
    assert old == pytest.approx([old[0]] * length)
