import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disentangler.ranker.layout import TONE
from disentangler.ranker.reading import TONE_SCALE
from disentangler.ranker.tone import Condenser


def rows(seed, texts, scale=0.05):
    spread = np.geomspace(scale, scale / 10, 64)
    return (1 + spread * np.random.default_rng(seed).normal(size=(texts, 3, 64))).astype(np.float32)


@settings(max_examples=10)
@given(seed=st.integers(0, 10_000), scale=st.floats(0.02, 5))
def test_the_tone_is_centred_and_of_one_size_whatever_the_encoders_scale(seed, scale):
    encoded = rows(seed, 300, scale)
    condenser = Condenser.fitted(encoded)

    tones = np.array([condenser.condense(each)[-TONE:] for each in encoded])

    assert abs(tones.mean(axis=0)).max() < 1
    assert tones.std() == pytest.approx(TONE_SCALE, rel=0.05)


@pytest.mark.parametrize("texts", [1, 10])
def test_fewer_texts_than_axes_give_finite_axes(texts):
    assert np.isfinite(Condenser.fitted(rows(0, texts)).axes).all()
