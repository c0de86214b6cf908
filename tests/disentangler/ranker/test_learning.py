from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import read_transcripts
from benchmarks.chat import chat_transcript
from disentangler import Transcript, UnbraidError, build_model, load_model, predict, train
from disentangler.catalog import SHIPPED
from disentangler.model_file import read_model_file
from disentangler.ranker.layout import LEANINGS, TONE
from disentangler.ranker.packing import unpack_network
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.training import gradients
from disentangler.ranker.training.episodes import Episodes
from disentangler.ranker.training.examples import Examples
from disentangler.ranker.training.optimiser import orthogonalised
from disentangler.validation import assign_all, score
from tests.disentangler.dialogue import said

MODEL = load_model("standard")
SAMPLE = read_transcripts([SAMPLE_CHAT])
QUICK = {"messages": 6000}


def one_to_one(model, transcripts):
    return score(transcripts, assign_all(model, transcripts)).one_to_one


def made_up(text):
    """Stands for a sentence encoder, so that the tone's weights are checked without one."""
    return np.random.default_rng(list(text.encode())).integers(-30, 30, 384 + TONE, np.int8)


TONED = Ranker(
    "semantic", MODEL.lexicon, unpack_network(read_model_file(SHIPPED / "semantic.model")), made_up, 384
)
TONED.network[list(LEANINGS)] = 0


def played():
    episodes = Episodes(SAMPLE, simulated=0, seed=0)
    episode, examples = episodes.draw(), Examples(80, toned=True)
    examples.play(episode, TONED, {text: made_up(text) for text in episodes.texts()}, guided=False)
    return episode, examples, {name: TONED.network[name][0].copy() for name in TONED.network.dtype.names}


def run(weights, examples, batch):
    return gradients.run(weights, examples, batch, 0, np.random.default_rng(0))


def test_the_shipped_model_keeps_its_accuracy_on_a_chat_that_it_never_saw():
    scores = score(SAMPLE, assign_all(MODEL, SAMPLE))

    assert scores.one_to_one > 78
    assert scores.confident_accuracy > 90


def test_the_matrix_form_gives_the_compiled_networks_probabilities():
    episode, examples, weights = played()
    found = [assignment for _, assignment in predict(TONED, episode.messages[:80])]

    for at in np.flatnonzero(examples.counts):
        probabilities = run(weights, examples, np.array([at])).probabilities
        candidates = examples.candidates[examples.starts[at] :][: examples.counts[at]]
        voters = [found[at].parent is None] + [
            found[c].conversation == found[at].conversation for c in candidates
        ]
        assert probabilities[voters].sum() / probabilities.sum() == pytest.approx(
            found[at].confidence, abs=1e-4
        )


def test_each_gradient_predicts_how_the_loss_changes():
    _, examples, weights = played()
    batch = np.flatnonzero(examples.counts)

    for name, gradient in run(weights, examples, batch).gradients.items():
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        up, down = (run(weights | {name: weights[name] + by}, examples, batch).loss for by in (step, -step))
        assert (up - down) / 2e-3 == pytest.approx(np.linalg.norm(gradient), rel=0.05), name


@given(seed=st.integers(0, 10_000), shape=st.sampled_from([(96, 32), (40, 96), (53, 48)]))
def test_a_dense_step_keeps_the_gradients_directions_and_evens_out_their_sizes(seed, shape):
    left, _, right = np.linalg.svd(np.random.default_rng(seed).normal(size=shape), full_matrices=False)
    gradient = (left * np.geomspace(1, 0.02, len(right)) @ right).astype(np.float32)

    sizes = left.T @ orthogonalised(gradient) @ right.T

    assert np.allclose(sizes, np.eye(len(sizes)), atol=0.35)


@pytest.mark.parametrize("links", [True, False], ids=["links", "conversations only"])
def test_training_from_nothing_beats_the_gap_rule_on_other_chat(links):
    taught, other = chat_transcript(800, 1), [chat_transcript(800, 2)]

    model = build_model(
        train([taught if links else replace(taught, links={})], "standard", {"messages": 20000})
    )

    assert one_to_one(model, other) > one_to_one(load_model("gap"), other) + 20


def test_a_few_dozen_labels_are_enough_to_beat_the_gap_rule():
    other = [chat_transcript(800, 2)]

    model = build_model(train([chat_transcript(60, 1)], "standard"))

    assert one_to_one(model, other) > one_to_one(load_model("gap"), other) + 20


def test_the_seed_decides_the_file():
    first, again, other = (train(SAMPLE, "standard", QUICK, seed=seed).to_bytes() for seed in (1, 1, 2))

    assert first == again != other


def in_a_channel_where_next_opens(seed):
    random, lines, labels = Random(seed), [], {}
    for index in range(400):
        opens = index == 0 or random.random() < 0.2
        lines.append(f"{random.choice(['ann', 'bob', 'cy'])}: {'next' if opens else 'fine'} one")
        labels[str(index)] = str(index) if opens else labels[str(index - 1)]
    return [Transcript("standup", said(*lines), labels)]


def test_adapting_learns_a_channels_own_custom_from_a_few_hundred_labels():
    file = train(in_a_channel_where_next_opens(1), start="standard", sources=["mine"])
    other = in_a_channel_where_next_opens(2)

    assert one_to_one(build_model(file), other) > one_to_one(MODEL, other) + 30
    assert file.header.training_data[-1] == "mine"
    assert len(file.header.training_data) > 1


def test_features_that_are_left_out_get_no_weight():
    arrays = train(SAMPLE, "standard", QUICK | {"without": "conversation.* text.cues"}).arrays

    assert not arrays["network.conversation"].any() and not arrays["network.cues"].any()
    assert arrays["network.pair"].all()
    with pytest.raises(UnbraidError, match="No feature is called 'colour'"):
        train(SAMPLE, "standard", {"without": "colour"})


def test_a_single_label_is_too_few():
    with pytest.raises(UnbraidError, match="Label more"):
        train([Transcript("general", said("ann: hello"), {"0": "a"})], "standard")
