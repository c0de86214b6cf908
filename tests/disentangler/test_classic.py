import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from benchmarks.chat import chat_transcript
from disentangler import UnbraidError, build_model, load_model, predict, train
from disentangler.catalog import SHIPPED
from disentangler.classic.classifiers import load_classifier
from disentangler.classic.features import FEATURES, PairWindow, columns, word_bins
from disentangler.classic.model import labelled_pairs
from disentangler.classic.settings import ClassicSettings
from disentangler.model_file import ModelFile, read_model_file
from tests.disentangler.dialogue import labelled, said

CHAT = [chat_transcript(300)]
BINS = word_bins(read_model_file(SHIPPED / "classic.model").arrays)


@cache
def fitted(classifier):
    return train(CHAT, "classic", {"classifier": classifier, "trees": 5})


def last_pairs(messages, **settings):
    """The names of the features that are set, by how far back the pair's earlier message lies."""
    window = PairWindow(ClassicSettings(**settings), BINS)
    for message in messages:
        window.read(message)
        window.place(1)
    features, backs, _ = window.pairs()
    return {
        back: {FEATURES[i] for i in np.flatnonzero(bits)} for back, bits in zip(backs, features, strict=True)
    }


def test_a_pair_is_described_by_all_three_groups():
    pairs = last_pairs(said("ann: hi, why does `load_zzq` fail?", "bob: Yes Ann, load_zzq https://a.example"))
    assert pairs[1] == {
        "chat: gap 5",
        "chat: later mentions earlier",
        "discourse: earlier greeting",
        "discourse: earlier question",
        "discourse: later answer",
        "content: shared word 9",
        "content: earlier jargon",
        "content: earlier code",
        "content: later jargon",
        "content: later link",
    }


def test_mentions_of_a_third_person_are_told_apart():
    pairs = last_pairs(said("cat: a", "ann: cat: b", "ann: thanks @Cat"))
    assert {"chat: same author", "chat: same mention", "chat: later mentions another"} <= pairs[1]
    assert {"chat: earlier mentions another", "discourse: later thanks"} <= pairs[1]
    assert "chat: later mentions another" not in pairs[2]


def test_the_commonest_words_are_not_shared_words():
    assert not any("shared" in name for name in last_pairs(said("ann: the to is", "bob: the to is"))[1])


@pytest.mark.parametrize(
    ("settings", "count"),
    [({"window": 35, "recent": 1}, 3), ({"window": 0, "recent": 2}, 2), ({"reach": 4}, 4)],
)
def test_pairs_are_those_in_the_window_and_the_last_few(settings, count):
    assert list(last_pairs(said(*["ann: a"] * 9), **settings)) == list(range(1, count + 1))


def test_a_notice_stands_alone():
    question, notice, answer = said(
        "ann: how do I sort a list?", "bob: bob has joined", "bob: ann: use sorted"
    )
    found = predict(load_model("classic"), [question, replace(notice, notice=True), answer])
    assert [assignment.conversation for _, assignment in found] == [1, 2, 1]


@pytest.mark.parametrize(
    ("classifier", "reference"),
    [
        ("logistic", LogisticRegression(max_iter=1000)),
        ("forest", RandomForestClassifier(5, min_samples_leaf=5, random_state=0)),
    ],
)
def test_the_stored_arrays_predict_as_scikit_learn_does(classifier, reference):
    arrays, groups = fitted(classifier).arrays, ("chat", "content")
    pairs = zip(*labelled_pairs(CHAT, ClassicSettings(), word_bins(arrays)), strict=True)
    features, same = map(np.concatenate, pairs)
    used = features[:, columns(groups)]
    expected = reference.fit(used, same).predict_proba(used)[:, 1]
    assert load_classifier(arrays, groups, classifier)(features) == pytest.approx(expected, abs=0.01)


def test_switching_a_group_off_equals_training_without_it():
    switched = build_model(fitted("logistic"), {"content": "false"})
    retrained = train(CHAT, "classic", {"content": False})
    assert list(predict(switched, CHAT[0].messages)) == list(
        predict(build_model(retrained), CHAT[0].messages)
    )
    with pytest.raises(UnbraidError, match="without content"):
        build_model(retrained, {"content": True})


def test_one_group_must_stay_on():
    with pytest.raises(UnbraidError, match="at least one"):
        load_model("classic", {"chat": False, "discourse": False, "content": False})


def test_training_on_a_single_conversation_is_refused():
    with pytest.raises(UnbraidError, match="Label more"):
        train([labelled("aaaa")], "classic")


@pytest.mark.parametrize(
    ("classifier", "part", "spoil"),
    [
        ("logistic", "weights", lambda array: array[:-1]),
        ("logistic", "weights", lambda array: array * np.nan),
        ("forest", "nodes", np.zeros_like),
        ("forest", "nodes", lambda array: array * 100),
        ("forest", "roots", lambda array: array - 1),
        ("forest", "shares", lambda array: array[1:]),
    ],
)
def test_damaged_arrays_are_refused(tmp_path, classifier, part, spoil):
    file, name, path = fitted(classifier), f"chat.{part}", tmp_path / "spoilt.model"
    path.write_bytes(ModelFile(file.header, {**file.arrays, name: spoil(file.arrays[name])}).to_bytes())
    with pytest.raises(UnbraidError, match=r"spoilt\.model: not a usable model file"):
        load_model(path)


def test_predicting_imports_no_scikit_learn():
    script = (
        "import sys, disentangler as d; from benchmarks.chat import chat;"
        "list(d.predict(d.load_model('classic'), chat(20))); sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=SHIPPED.parents[1]).returncode == 0
