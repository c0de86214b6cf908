"""Classifies a message's pairs and lets them vote."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from disentangler.classic.classifiers import Classifier, load_classifier
from disentangler.classic.features import FEATURES, NAME_MEMORY, PairWindow, word_bins
from disentangler.classic.settings import GROUPS, ClassicSettings
from disentangler.errors import UnbraidError
from disentangler.messages import Transcript
from disentangler.model_file import ModelFile
from disentangler.scoring import OPENS, Choice
from disentangler.voting import vote

_UNLABELLED = -1


class ClassicModel:
    kind = "classic"

    def __init__(self, settings: ClassicSettings, file: ModelFile | None) -> None:
        if file is None:
            raise UnbraidError("The classic model's weights are missing. Install Unbraid again.")
        if file.header.features != list(FEATURES):
            raise ValueError("it was fitted on other features")
        for group in GROUPS:
            if group in settings.groups and not file.header.settings[group]:
                raise UnbraidError(
                    f"This model was fitted without {group}. Train it with --set {group}=true."
                )
        # The furthest message of a pair found its mentions among the authors before it.
        self.history = settings.reach + NAME_MEMORY
        self._settings, self._bins = settings, word_bins(file.arrays)
        choices = {**{group: (group,) for group in settings.groups}, "combined": settings.groups}
        self._classifiers = {
            name: load_classifier(file.arrays, groups, settings.classifier)
            for name, groups in choices.items()
        }

    def scorer(self) -> "ClassicScorer":
        return ClassicScorer(self._settings, self._bins, self._classifiers["combined"])

    def classify_pairs(
        self, transcripts: Sequence[Transcript]
    ) -> tuple[NDArray[np.bool_], dict[str, NDArray[np.bool_]]]:
        truth = bytearray()
        verdicts = {name: bytearray() for name in self._classifiers}
        for features, same in labelled_pairs(transcripts, self._settings, self._bins):
            truth += same.tobytes()
            for name, classify in self._classifiers.items():
                verdicts[name] += (classify(features) > self._settings.threshold).tobytes()
        return np.frombuffer(truth, np.bool_), {
            name: np.frombuffer(said, np.bool_) for name, said in verdicts.items()
        }


class ClassicScorer(PairWindow):
    def __init__(self, settings: ClassicSettings, bins: Mapping[int, int], classify: Classifier) -> None:
        super().__init__(settings, bins)
        self._classify, self._threshold = classify, np.float32(settings.threshold)

    def choose(self) -> Choice:
        features, backs, conversations = self.pairs()
        if not len(backs):
            return OPENS, 0, 1.0
        probabilities = self._classify(features)
        voter, total = vote(conversations, probabilities - self._threshold)
        if total > 0:
            return int(conversations[voter]), int(backs[voter]), float(probabilities[voter])
        return OPENS, 0, 1 - float(probabilities.max())


def labelled_pairs(
    transcripts: Sequence[Transcript], settings: ClassicSettings, bins: Mapping[int, int]
) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.bool_]]]:
    """For each labelled message, its pairs with labelled ones: their features, and whether they belong."""
    for transcript in transcripts:
        window = PairWindow(settings, bins)
        numbers: dict[str, int] = {}
        for message in transcript.messages:
            window.read(message)
            if (label := transcript.conversations.get(message.id)) is None:
                window.place(_UNLABELLED)
                continue
            number = numbers.setdefault(label, len(numbers))
            features, _, conversations = window.pairs()
            known = conversations != _UNLABELLED
            yield features[known], conversations[known] == number
            window.place(number)
