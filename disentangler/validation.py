"""Scores a model, or assignments made elsewhere, against labelled transcripts.

The protocol is that of Kummerfeld et al. (2019): the labelled messages of all channels are pooled, and the
others are read as context but not scored.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from time import perf_counter
from typing import Protocol, runtime_checkable

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from disentangler.catalog import load_model
from disentangler.engine import predict, warm_up
from disentangler.kinds import Progress
from disentangler.messages import Assignment, Transcript, require_labels
from disentangler.metrics import Overlap, Retrieval, percent
from disentangler.scoring import Model

CONFIDENT = 0.9
_PROGRESS_EVERY = 500

Assignments = Sequence[Sequence[Assignment]]
"""For each transcript, the assignment of each of its messages."""


class Scores(Struct, frozen=True):
    """Counts, then scores in percent. A score is None where the labels cannot give it."""

    messages: int
    gold_conversations: int
    found_conversations: int
    vi: float
    adjusted_rand: float
    one_to_one: float
    shen_f: float
    local_3: float
    exact_precision: float
    exact_recall: float
    exact_f: float
    link_precision: float | None
    link_recall: float | None
    link_f: float | None
    confident_share: float | None
    """Of the model's own assignments, native replies aside, those with a confidence of 0.9 or more."""
    confident_accuracy: float | None
    """Of those, the ones whose parent shares the gold conversation, or that rightly open one."""


SCORE_TITLES = {
    "one_to_one": "One-to-one",
    "vi": "VI",
    "adjusted_rand": "Adjusted Rand",
    "shen_f": "Shen F",
    "local_3": "Local-3",
    "exact_precision": "Exact match precision",
    "exact_recall": "Exact match recall",
    "exact_f": "Exact match F",
    "link_precision": "Link precision",
    "link_recall": "Link recall",
    "link_f": "Link F",
    "confident_share": f"Share with confidence {CONFIDENT}+",
    "confident_accuracy": f"Right at confidence {CONFIDENT}+",
}
"""The percentages of `Scores`, in the order and words in which they are shown."""


class PairScores(Struct, frozen=True):
    """How well a classifier tells that two messages share a conversation, in percent."""

    accuracy: float
    precision: float
    recall: float
    f: float


class Report(Scores, frozen=True):
    model: str
    gap: Scores
    """The gap rule on the same messages."""
    pairs: dict[str, PairScores]
    """By feature group, then `combined`. Empty unless the model classifies pairs."""
    seconds: dict[str, float]
    """By step."""
    messages_per_second: float
    """Of the `predict` step, context included."""


@runtime_checkable
class PairModel(Protocol):
    def classify_pairs(
        self, transcripts: Sequence[Transcript]
    ) -> tuple[NDArray[np.bool_], dict[str, NDArray[np.bool_]]]:
        """Whether each labelled pair shares a conversation, and what each classifier says of it."""


def validate(
    model: Model, transcripts: Sequence[Transcript], progress: Progress = lambda step, share: None
) -> Report:
    return validate_with_assignments(model, transcripts, progress)[0]


def validate_with_assignments(
    model: Model, transcripts: Sequence[Transcript], progress: Progress = lambda step, share: None
) -> tuple[Report, Assignments]:
    """The report, and the assignments that it scores."""
    require_labels(transcripts)
    clock = _Stopwatch()
    warm_up(model)
    clock.lap("warm up")
    found = assign_all(model, transcripts, lambda step, share: progress(step, 0.8 * share))
    clock.lap("predict")
    progress("Scoring", 0.8)
    scores = score(transcripts, found)
    gap = score(transcripts, assign_all(load_model("gap"), transcripts))
    clock.lap("score")
    pairs = {}
    if isinstance(model, PairModel):
        truth, verdicts = model.classify_pairs(transcripts)
        pairs = {group: _score_pairs(truth, said) for group, said in verdicts.items()}
        clock.lap("classify pairs")
    progress("Scoring", 1.0)
    report = Report(
        **structs.asdict(scores),
        model=model.kind,
        gap=gap,
        pairs=pairs,
        seconds=clock.seconds,
        messages_per_second=sum(map(len, found)) / clock.seconds["predict"],
    )
    return report, found


def assign_all(
    model: Model, transcripts: Sequence[Transcript], progress: Progress = lambda step, share: None
) -> Assignments:
    total, done = sum(len(transcript.messages) for transcript in transcripts), 0
    found: list[list[Assignment]] = []
    for transcript in transcripts:
        found.append([])
        for _, assignment in predict(model, transcript.messages, read_ahead=True):
            found[-1].append(assignment)
            if done % _PROGRESS_EVERY == 0:
                progress("Predicting", done / total)
            done += 1
    return found


def score(transcripts: Sequence[Transcript], assignments: Assignments) -> Scores:
    """Score ready-made assignments."""
    require_labels(transcripts)
    gold, found, confident = [], [], []
    gold_links, found_links = set(), set()
    judged = 0
    for channel, (transcript, assigned) in enumerate(zip(transcripts, assignments, strict=True)):
        for message_id, assignment, right in _judge(transcript, assigned):
            gold.append((channel, transcript.conversations[message_id]))
            found.append((channel, assignment.conversation))
            if parents := transcript.links.get(message_id):
                gold_links.update({(channel, message_id, parent) for parent in parents})
                found_links.add((channel, message_id, assignment.parent or message_id))
            if not assignment.native and right is not None:
                judged += 1
                if assignment.confidence >= CONFIDENT:
                    confident.append(right)
    overlap = Overlap(gold, found)
    exact = overlap.exact()
    links = Retrieval.of_sets(found_links, gold_links)
    return Scores(
        messages=overlap.messages,
        gold_conversations=len(overlap.gold_sizes),
        found_conversations=len(overlap.found_sizes),
        vi=overlap.vi(),
        adjusted_rand=overlap.adjusted_rand(),
        one_to_one=overlap.one_to_one(),
        shen_f=overlap.shen_f(),
        local_3=overlap.local(channel for channel, _ in gold),
        exact_precision=exact.precision,
        exact_recall=exact.recall,
        exact_f=exact.f,
        link_precision=links.precision if gold_links else None,
        link_recall=links.recall if gold_links else None,
        link_f=links.f if gold_links else None,
        confident_share=percent(len(confident), judged) if judged else None,
        confident_accuracy=percent(sum(confident), len(confident)) if confident else None,
    )


def match_conversations(transcript: Transcript, assignments: Sequence[Assignment]) -> dict[int, str]:
    """The gold label that one-to-one pairs with each found conversation, for those that have one."""
    labelled = list(_judge(transcript, assignments))
    if not labelled:
        return {}
    gold = [transcript.conversations[message_id] for message_id, _, _ in labelled]
    found = [assignment.conversation for _, assignment, _ in labelled]
    return dict(compress(zip(found, gold, strict=True), Overlap(gold, found).matched()))


def _judge(
    transcript: Transcript, assignments: Sequence[Assignment]
) -> Iterator[tuple[str, Assignment, bool | None]]:
    """Each labelled message's id and assignment, and whether that is right, where the labels can tell."""
    labels = transcript.conversations
    begun = set()
    for message, assignment in zip(transcript.messages, assignments, strict=True):
        if (label := labels.get(message.id)) is None:
            continue
        parents = transcript.links.get(message.id, ())
        opens = message.id in parents if parents else label not in begun
        begun.add(label)
        right: bool | None
        if assignment.parent is None:
            right = opens
        elif assignment.parent in labels:
            right = labels[assignment.parent] == label
        elif assignment.parent in parents:
            right = True
        else:
            # A parent in the context has no label, so it is known to be wrong only for a linked opener.
            right = False if message.id in parents else None
        yield message.id, assignment, right


def _score_pairs(truth: NDArray[np.bool_], said: NDArray[np.bool_]) -> PairScores:
    same = Retrieval.of(int((truth & said).sum()), int(said.sum()), int(truth.sum()))
    return PairScores(percent(int((truth == said).sum()), len(truth)), same.precision, same.recall, same.f)


class _Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = perf_counter()

    def lap(self, step: str) -> None:
        now = perf_counter()
        self.seconds[step], self._last = now - self._last, now
