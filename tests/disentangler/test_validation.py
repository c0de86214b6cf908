import pytest

from benchmarks.chat import chat_transcript
from disentangler import Assignment, UnbraidError, load_model
from disentangler.validation import match_conversations, score, validate
from tests.disentangler.dialogue import labelled


def following(*parents, confidence=1.0):
    """Assignments from each message's parent index, None for an opener."""
    found = []
    for index, parent in enumerate(parents):
        if parent is None:
            found.append(Assignment(index + 1, None, confidence))
        else:
            found.append(Assignment(found[parent].conversation, str(parent), confidence))
    return found


def test_context_is_not_scored():
    scores = score([labelled("..aab")], [following(None, None, 0, 2, 1)])
    assert (scores.messages, scores.one_to_one, scores.link_f) == (3, 100, None)


def test_channels_are_pooled_and_their_labels_kept_apart():
    transcripts = [labelled("aaaa"), labelled("aa", channel="other")]
    scores = score(transcripts, [following(None, 0, 1, 2), following(None, None)])
    assert (scores.gold_conversations, scores.found_conversations) == (2, 3)
    assert scores.one_to_one == pytest.approx(100 * 5 / 6)


def test_links_count_openers_and_every_gold_parent():
    transcript = labelled("aaab", {"0": ("0",), "1": ("0",), "2": ("0", "1"), "3": ("3",)})
    scores = score([transcript], [following(None, 0, 1, 2)])
    assert (scores.link_precision, scores.link_recall) == (75, 60)


def test_confidence_is_judged_on_the_models_own_sure_assignments():
    found = [
        Assignment(1, None, 0.95),
        Assignment(1, "0", 0.9),
        Assignment(1, "1", 0.99),  # its parent is in another conversation
        Assignment(2, None, 0.99),  # it is no opener
        Assignment(2, "3", 0.5),
        Assignment(1, "0", 1.0, native=True),
    ]
    scores = score([labelled("aabbbb")], [found])
    assert (scores.confident_share, scores.confident_accuracy) == (80, 50)


@pytest.mark.parametrize(("links", "accuracy"), [({}, None), ({"1": ("0",)}, 100), ({"1": ("1",)}, 0)])
def test_a_parent_in_the_context_is_judged_only_by_links(links, accuracy):
    assert score([labelled(".a", links)], [following(None, 0)]).confident_accuracy == accuracy


def test_the_matching_names_each_found_conversations_gold_label():
    found = following(None, 0, None, None, 3)
    assert match_conversations(labelled("aaabb"), found) == {1: "a", 4: "b"}
    assert match_conversations(labelled("....."), found) == {}


def test_a_report_sets_the_model_beside_the_gap_rule():
    transcripts, shares = [chat_transcript(200)], []
    report = validate(load_model("classic"), transcripts, lambda step, share: shares.append(share))
    gap = validate(load_model("gap"), transcripts)
    assert report.gap.one_to_one == gap.one_to_one != report.one_to_one
    assert list(report.pairs) == ["chat", "discourse", "content", "combined"]
    assert gap.pairs == {}
    assert shares == sorted(shares) and shares[-1] == 1


def test_unlabelled_input_is_refused():
    with pytest.raises(UnbraidError, match="no conversation labels"):
        validate(load_model("gap"), [labelled("...")])
