"""Measures of agreement between found and gold conversations. Every score is in percent."""

from collections.abc import Hashable, Iterable, Set

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

LOCAL_REACH = 3


class Retrieval(Struct, frozen=True):
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, right: int, found: int, gold: int) -> "Retrieval":
        return cls(percent(right, found), percent(right, gold), percent(2 * right, found + gold))

    @classmethod
    def of_sets(cls, found: Set[Hashable], gold: Set[Hashable]) -> "Retrieval":
        return cls.of(len(found & gold), len(found), len(gold))


def percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


class Overlap:
    """Compares two labellings of the same messages, of which there is at least one."""

    def __init__(self, gold: Iterable[Hashable], found: Iterable[Hashable]) -> None:
        self._gold, self._found = _numbered(gold), _numbered(found)
        self.messages = len(self._gold)
        self.gold_sizes, self.found_sizes = np.bincount(self._gold), np.bincount(self._found)
        # The contingency table is sparse: a cell for each two conversations that share a message.
        cells, self._cell_of = np.unique(self._gold * self.messages + self._found, return_inverse=True)
        self._shared = np.bincount(self._cell_of)
        self._rows, self._columns = np.divmod(cells, self.messages)
        self._row_sizes, self._column_sizes = self.gold_sizes[self._rows], self.found_sizes[self._columns]

    def vi(self) -> float:
        """One minus the variation of information over its maximum, log n."""
        if self.messages == 1:
            return 100.0
        distance = float(self._shared @ np.log(self._row_sizes * self._column_sizes / self._shared**2))
        return 100 - percent(distance / self.messages, np.log(self.messages))

    def adjusted_rand(self) -> float:
        both, gold, found = _pairs(self._shared), _pairs(self.gold_sizes), _pairs(self.found_sizes)
        if both == gold == found:
            return 100.0
        chance = gold * found / _pairs(np.array([self.messages]))
        return percent(both - chance, (gold + found) / 2 - chance)

    def one_to_one(self) -> float:
        """The share of messages kept by the best pairing of gold with found conversations."""
        return percent(self._shared[self._best_cells()].sum(), self.messages)

    def matched(self) -> NDArray[np.bool_]:
        """For each message, whether that pairing keeps it."""
        return np.isin(self._cell_of, self._best_cells())

    def _best_cells(self) -> NDArray[np.int64]:
        from scipy.optimize import linprog
        from scipy.sparse import coo_array

        cells = np.argsort(-self._shared, kind="stable")
        for own, other in ((self._rows, self._columns), (self._columns, self._rows)):
            # Of a conversation's partners that overlap nothing else, only the largest can matter.
            alone = np.flatnonzero(np.bincount(other[cells])[other[cells]] == 1)
            largest = np.unique(own[cells[alone]], return_index=True)[1]
            cells = np.delete(cells, np.delete(alone, largest))
        # SciPy's assignment solvers take quadratic time in the number of conversations. As a linear programme
        # the matching stays sparse, and simplex ends on whole numbers because the graph is bipartite.
        ends = np.concatenate([self._rows[cells], len(self.gold_sizes) + self._columns[cells]])
        uses = coo_array((np.ones(len(ends)), (ends, np.tile(np.arange(len(cells)), 2))))
        best = linprog(-self._shared[cells], uses, np.ones(uses.shape[0]), bounds=(0, 1), method="highs-ds")
        return cells[np.flatnonzero(best.x > 0.5)]

    def shen_f(self) -> float:
        """Each gold conversation's best F against any found one, weighted by its size."""
        best = np.zeros(len(self.gold_sizes))
        np.maximum.at(best, self._rows, 2 * self._shared / (self._row_sizes + self._column_sizes))
        return percent(float(best @ self.gold_sizes), self.messages)

    def exact(self) -> Retrieval:
        """Conversations found whole and with nothing added; those of one message are left out."""
        whole = (self._shared == self._row_sizes) & (self._shared == self._column_sizes) & (self._shared > 1)
        return Retrieval.of(
            int(whole.sum()), int((self.found_sizes > 1).sum()), int((self.gold_sizes > 1).sum())
        )

    def local(self, channels: Iterable[Hashable]) -> float:
        """Agreement on whether a message shares a conversation with each of the three before it."""
        channel = _numbered(channels)
        agreed = compared = 0
        for back in range(1, LOCAL_REACH + 1):
            near, gold, found = (row[back:] == row[:-back] for row in (channel, self._gold, self._found))
            agreed += int((near & (gold == found)).sum())
            compared += int(near.sum())
        return percent(agreed, compared) if compared else 100.0


def _numbered(labels: Iterable[Hashable]) -> NDArray[np.int64]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int64)


def _pairs(sizes: NDArray[np.int64]) -> int:
    return int(sizes @ (sizes - 1)) // 2
