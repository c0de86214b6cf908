import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chat import chat_transcript
from disentangler import UnbraidError, build_model, train
from disentangler.holdback import split_labels, train_and_report
from disentangler.validation import validate
from tests.disentangler.dialogue import labelled


def test_the_end_of_the_labels_is_held_back_not_the_end_of_the_file():
    (head,), (tail,) = split_labels([labelled("..aaabbbcbcc......")], 0.4)
    assert len(head.messages) == 8
    assert tail.conversations == {"8": "c", "10": "c", "11": "c"}


@given(st.text("abcdefg.", max_size=30), st.floats(0, 0.99))
def test_no_conversation_is_on_both_sides(labels, share):
    (head,), tails = split_labels([labelled(labels)], share)
    assert set(head.conversations) <= {message.id for message in head.messages}
    for tail in tails:
        assert not set(head.conversations.values()) & set(tail.conversations.values())


def test_the_report_is_on_unseen_labels_and_the_model_is_fitted_on_all():
    transcripts = [chat_transcript(400)]
    heads, tails = split_labels(transcripts, 0.2)
    trained = train_and_report(transcripts, "single-pass")
    assert trained.file.to_bytes() == train(transcripts, "single-pass").to_bytes()
    assert trained.held_back.vi == validate(build_model(train(heads, "single-pass")), tails).vi


def test_more_is_held_back_when_a_long_conversation_lies_across_the_cut():
    transcript = labelled("a" * 40 + "b" * 30 + "c" * 25 + "d" * 5)
    assert train_and_report([transcript], "single-pass").held_back.messages == 30


@pytest.mark.parametrize(("count", "share"), [(400, 0), (30, 0.2)])
def test_there_is_no_report_without_enough_held_back(count, share):
    assert train_and_report([chat_transcript(count)], "single-pass", hold_back=share).held_back is None


@pytest.mark.parametrize("share", [-0.1, 1, 20, float("nan")])
def test_an_impossible_share_is_refused(share):
    with pytest.raises(UnbraidError, match="Cannot hold back"):
        train_and_report([chat_transcript(30)], "single-pass", hold_back=share)
