from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from disentangler.metrics import Overlap, Retrieval

labellings = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=30).map(
    lambda pairs: tuple(zip(*pairs, strict=True))
)


def test_a_worked_case():
    # Shared messages: a∩x 2, a∩y 1, b∩y 1, c∩z 2.
    overlap = Overlap("aaabcc", "xxyyzz")
    distance = (2 * log2(3 * 2 / 4) + log2(3 * 2) + log2(1 * 2)) / 6
    assert overlap.vi() == pytest.approx(100 * (1 - distance / log2(6)))
    assert overlap.one_to_one() == pytest.approx(100 * 5 / 6)
    assert overlap.matched().tolist() == [True, True, False, True, True, True]
    assert overlap.shen_f() == pytest.approx(100 * (3 * 4 / 5 + 1 * 2 / 3 + 2 * 1) / 6)
    # Of 15 pairs, 4 are together in gold, 3 as found and 2 in both.
    assert overlap.adjusted_rand() == pytest.approx(100 * (2 - 12 / 15) / (3.5 - 12 / 15))
    assert overlap.exact() == Retrieval(100 / 3, 50, 40)
    # Of 12 near pairs, (0, 2), (1, 2) and (2, 3) differ.
    assert overlap.local("------") == 75


def test_one_to_one_is_optimal_where_greedy_pairing_is_not():
    assert Overlap("aaaaabb", "xxxyyxx").one_to_one() == pytest.approx(100 * 4 / 7)


def test_one_conversation_against_all_singletons_has_no_vi():
    assert Overlap("aaaa", "wxyz").vi() == pytest.approx(0)


def test_local_agreement_stops_at_a_channels_edge():
    assert Overlap("aabb", "xxxx").local("1122") == 100


@given(labellings)
def test_renaming_conversations_scores_full_marks(labels):
    overlap = Overlap(labels[0], [-label for label in labels[0]])
    scores = [overlap.vi(), overlap.adjusted_rand(), overlap.one_to_one(), overlap.shen_f()]
    assert scores == pytest.approx([100] * 4)


@settings(max_examples=150)
@given(labellings)
def test_scores_agree_with_dense_solvers(labels):
    table, overlap = contingency_matrix(*labels), Overlap(*labels)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert overlap.one_to_one() == pytest.approx(100 * best / overlap.messages)
    assert overlap.adjusted_rand() == pytest.approx(100 * adjusted_rand_score(*labels))


def test_one_to_one_copes_with_a_table_too_large_to_be_dense():
    messages = np.arange(200_000)
    assert Overlap((messages // 4).tolist(), messages.tolist()).one_to_one() == 25
