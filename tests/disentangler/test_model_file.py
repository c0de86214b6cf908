import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import read_transcripts
from disentangler import UnbraidError, load_model, predict
from disentangler.catalog import SHIPPED
from disentangler.model_file import read_model_file
from tests.disentangler.test_invariants import model_of

RELEASED = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.model")), ids=lambda path: path.stem)
def test_a_file_of_each_released_format_gives_the_conversations_that_it_always_gave(path):
    model_of(path.stem.rpartition("-")[0])  # Skips `semantic` where it is not installed.
    messages = read_transcripts([SAMPLE_CHAT])[0].messages[:60]

    found = [assignment.conversation for _, assignment in predict(load_model(path), messages)]

    assert found == json.loads((RELEASED / "conversations.json").read_text())[path.stem]


def test_writing_what_was_read_gives_the_same_bytes():
    path = SHIPPED / "standard.model"
    assert read_model_file(path).to_bytes() == path.read_bytes()


@given(share=st.floats(0, 0.999), flip=st.booleans())
def test_a_cut_or_altered_file_is_refused_by_name_or_is_unharmed(tmp_path_factory, share, flip):
    whole = (SHIPPED / "classic.model").read_bytes()
    at = int(share * len(whole))
    path = tmp_path_factory.mktemp("models") / "mine.model"
    path.write_bytes(whole[:at] + (bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] if flip else b""))
    try:
        load_model(path)
    except UnbraidError as error:
        assert "mine.model" in str(error)
    else:
        assert read_model_file(path).to_bytes() == whole


@pytest.mark.parametrize(
    ("header", "arrays", "cause"),
    [
        ({"format_version": 99}, {}, "Upgrade Unbraid"),
        ({"features": ["other"]}, {}, "other features"),
        ({}, {"network.top": np.zeros((2, 2))}, "network.top"),
        ({}, {"network.top_bias": np.full(32, np.nan)}, "network.top_bias"),
        ({}, {"lexicon.pieces": np.ones((65536, 2), np.int32)}, "word pieces"),
    ],
)
def test_a_file_that_does_not_fit_the_code_is_refused(tmp_path, header, arrays, cause):
    file = read_model_file(SHIPPED / "standard.model")
    path = tmp_path / "mine.model"
    path.write_bytes(
        replace(file, header=replace(file.header, **header), arrays=file.arrays | arrays).to_bytes()
    )

    with pytest.raises(UnbraidError, match=cause):
        load_model(path)


def test_an_unknown_setting_suggests_the_right_one():
    with pytest.raises(UnbraidError, match="Did you mean silence"):
        load_model("gap", {"silense": 5})
