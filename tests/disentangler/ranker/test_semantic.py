import shutil
from threading import get_ident

import pytest
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from disentangler import Disentangler, UnbraidError, build_model, load_model, predict, train
from disentangler.catalog import SHIPPED
from disentangler.model_file import read_model_file
from disentangler.ranker.encoder import DEFAULT_ENCODER, Encoder
from disentangler.validation import assign_all, score
from tests.disentangler.ranker.test_learning import QUICK, SAMPLE


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    try:
        encoder = Encoder(DEFAULT_ENCODER, 64)
    except UnbraidError as error:
        pytest.skip(str(error))
    folder = tmp_path_factory.mktemp("encoder")
    shutil.copy(encoder.vocabulary, folder)
    shutil.copy(encoder.weights, folder / "model.onnx")
    return str(folder)


def test_the_encoder_can_come_from_a_folder(folder):
    models = load_model("semantic"), load_model("semantic", {"encoder": folder})
    by_name, from_folder = (assign_all(model, SAMPLE) for model in models)

    assert by_name == from_folder
    assert score(SAMPLE, by_name).one_to_one > 78


def test_a_model_trained_with_a_chosen_encoder_finds_it_again(folder):
    file = train(SAMPLE, "semantic", {"encoder": folder})

    assert file.header.settings["encoder"] == folder
    assert score(SAMPLE, assign_all(build_model(file), SAMPLE)).one_to_one > 90


def test_a_state_rebuilt_beside_the_old_one_encodes_only_what_changed(folder, monkeypatch):
    model, read, encode = load_model("semantic"), [], Encoder.encode
    history = [(message, 1) for message in SAMPLE[0].messages[:20]]
    edited = [*history[1:], (replace(history[0][0], text="edited"), 1)]
    channel = Disentangler(model, history)
    monkeypatch.setattr(Encoder, "encode", lambda self, text: read.append(text) or encode(self, text))

    channel = Disentangler(model, edited)
    assert read == ["edited"]

    Disentangler(model, history)
    assert read == ["edited", history[0][0].text] and channel


def test_reading_ahead_changes_no_assignment_and_encodes_on_other_threads(folder, monkeypatch):
    model, messages, threads, encode = load_model("semantic"), SAMPLE[0].messages, set(), Encoder.encode
    one_by_one = list(predict(model, messages))
    monkeypatch.setattr(Encoder, "encode", lambda self, text: threads.add(get_ident()) or encode(self, text))

    assert list(predict(model, iter(messages), read_ahead=True)) == one_by_one
    assert threads and get_ident() not in threads


def test_weights_fitted_to_another_encoder_are_refused(folder):
    file = read_model_file(SHIPPED / "semantic.model")
    other = {"encoder.fingerprint": file.arrays["encoder.fingerprint"][::-1]}

    with pytest.raises(UnbraidError, match="another encoder"):
        build_model(replace(file, arrays=file.arrays | other))


def test_the_number_of_cores_does_not_change_a_fit(folder):
    with threadpool_limits(1):
        alone = train(SAMPLE, "semantic", QUICK)

    assert train(SAMPLE, "semantic", QUICK).to_bytes() == alone.to_bytes()


def test_adapting_keeps_the_tone_that_the_weights_were_fitted_to(folder):
    shipped = read_model_file(SHIPPED / "semantic.model").arrays

    adapted = train(SAMPLE, settings=QUICK, start="semantic").arrays

    assert (adapted["encoder.axes"] == shipped["encoder.axes"]).all()
    assert (adapted["network.tone"] != shipped["network.tone"]).any()


def test_axes_of_the_wrong_shape_are_refused(folder, tmp_path):
    file, path = read_model_file(SHIPPED / "semantic.model"), tmp_path / "mine.model"
    path.write_bytes(
        replace(file, arrays=file.arrays | {"encoder.axes": file.arrays["encoder.axes"][1:]}).to_bytes()
    )

    with pytest.raises(UnbraidError, match=r"encoder\.axes"):
        load_model(path)


def test_a_folder_without_the_files_is_named(folder, tmp_path):
    with pytest.raises(UnbraidError, match=f"{tmp_path.name}: the encoder's folder has no"):
        load_model("semantic", {"encoder": str(tmp_path)})


def test_distilled_vectors_put_related_words_together(folder):
    lexicon = build_model(train(SAMPLE, "standard", QUICK | {"distil": True})).lexicon[0]
    encoder = Encoder(folder, 64)
    wifi, router, pizza = (
        lexicon["piece_vectors"][encoder.token_ids(word)[1]].astype(float)
        for word in ("wireless", "network", "pizza")
    )

    assert wifi @ router > 2 * abs(wifi @ pizza)
