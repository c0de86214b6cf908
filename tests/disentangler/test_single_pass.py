from math import sqrt

import pytest

from disentangler import Transcript, build_model, load_model, predict, train
from tests.disentangler.dialogue import said

PLAIN = {"short": 0, "closing": False, "names": False}


def cluster(texts, **settings):
    messages = said(*(f"ann: {text}" for text in texts))
    return [found for _, found in predict(load_model("single-pass", PLAIN | settings), messages)]


@pytest.mark.parametrize("variant", ["centroid", "A", "B", "C", "D"])
def test_messages_that_share_words_are_joined_to_the_nearest(variant):
    found = cluster(["zeta zulu", "quark quill", "zulu zinc", "quill quota", "xenon"], variant=variant)
    assert [(f.conversation, f.parent) for f in found] == [
        (1, None),
        (2, None),
        (1, "0"),
        (2, "1"),
        (3, None),
    ]


# Unseen words weigh the same, so the last text has a cosine of 1/√2 with the first and 0 with the second.
@pytest.mark.parametrize(
    ("variant", "similarity"),
    [
        ("centroid", 1 / sqrt(2) / sqrt(1 + 1 + 2 * 0.5)),
        ("A", 0.75 / sqrt(2) / sqrt(0.75**2 + 1 + 2 * 0.75 * 0.5)),
        ("B", 1 / sqrt(2)),
        ("C", 0.75 / sqrt(2)),
    ],
)
def test_each_variants_similarity_is_as_worked_out(variant, similarity):
    found = cluster(["zqa zqb", "zqb zqc", "zqa"], variant=variant, window=4, threshold=0.2)
    assert found[-1].confidence == pytest.approx(0.5 + (similarity - 0.2) / 2)


def test_variant_d_learns_which_sentence_forms_follow_each_other():
    messages = said(*["ann: how?", "bob: try it"] * 100)
    labels = {message.id: str(index // 2) for index, message in enumerate(messages)}
    file = train([Transcript("c", messages, labels)], "single-pass", PLAIN | {"window": 1})
    model = build_model(file, {"variant": "D", "threshold": 0.3})
    found = predict(model, said("ann: zqa?", "bob: try it zqa", "cat: zqa?"))
    assert [assignment.conversation for _, assignment in found] == [1, 1, 2]


def test_nothing_outside_the_window_is_joined():
    assert cluster(["zeta", "quark", "xenon", "zeta"], variant="B", window=2)[-1].parent is None


@pytest.mark.parametrize(("text", "rule"), [("zeta", {"short": 2}), ("thanks for zeta", {"closing": True})])
def test_short_and_closing_messages_join_the_latest_conversation(text, rule):
    texts = ["zeta zulu", "quark quill", text]
    assert (cluster(texts)[-1].conversation, cluster(texts, **rule)[-1].conversation) == (1, 2)


def test_scripts_without_spaces_are_compared_by_character():
    assert [f.conversation for f in cluster(["数据库很慢", "天气真好", "哪个数据库"])] == [1, 2, 1]
