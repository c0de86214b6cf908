"""Trains a model and estimates how good it is on labels that it has not seen."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from disentangler.catalog import build_model, load_model, train
from disentangler.errors import UnbraidError
from disentangler.kinds import Progress
from disentangler.messages import Transcript
from disentangler.model_file import ModelFile
from disentangler.validation import Report, Scores, assign_all, score, validate

HOLD_BACK = 0.2
MIN_HELD_BACK = 20
"""Fewer labelled messages than this give no estimate worth the second fit."""
DISCORD_POLICY = (
    "Discord's developer policy forbids training models on its messages without Discord's permission."
)


class Trained(Struct, frozen=True):
    file: ModelFile
    """Fitted on every label."""
    held_back: Report | None = None
    """Of a trial model fitted in the same way without the held-back part; None if nothing was held back."""
    start: Scores | None = None
    """Of the model that was adapted, on the same part."""


def split_labels(
    transcripts: Sequence[Transcript], share: float
) -> tuple[list[Transcript], list[Transcript]]:
    """Cut each channel before the last `share` of its labelled messages: the part to fit, the part to score.

    The second part keeps earlier messages as context, and only the labels of conversations that begin after
    the cut, so that no conversation is on both sides.
    """
    heads, tails = [], []
    for transcript in transcripts:
        messages, labels = transcript.messages, transcript.conversations
        labelled = [index for index, message in enumerate(messages) if message.id in labels]
        held = min(round(share * len(labelled)), len(labelled) - 1)
        cut = labelled[-held] if held > 0 else len(messages)
        before = {messages[index].id for index in labelled if index < cut}
        begun = {labels[message_id] for message_id in before}
        after = {message_id for message_id, label in labels.items() if label not in begun}
        heads.append(_labelled_only(structs.replace(transcript, messages=messages[:cut]), before))
        if after:
            tails.append(_labelled_only(transcript, after))
    return heads, tails


def _labelled_only(transcript: Transcript, ids: set[str]) -> Transcript:
    return structs.replace(
        transcript,
        conversations={key: label for key, label in transcript.conversations.items() if key in ids},
        links={key: parents for key, parents in transcript.links.items() if key in ids},
    )


def train_and_report(
    transcripts: Sequence[Transcript],
    kind: str | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    hold_back: float = HOLD_BACK,
    start: str | Path | None = None,
    sources: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = lambda step, share: None,
) -> Trained:
    """As `train`, after a trial fit that is scored on the last `hold_back` of each channel's labels."""
    if not 0 <= hold_back < 1:
        raise UnbraidError(f"Cannot hold back {hold_back} of the labels. Give a share from 0 to below 1.")
    fit = partial(train, kind=kind, settings=settings, start=start, sources=sources, seed=seed)
    # Among a few hundred labels, one long conversation across the cut can leave too few after it.
    for held in (hold_back, max(hold_back, min(2 * hold_back, 0.5))):
        heads, tails = split_labels(transcripts, held)
        if sum(len(tail.conversations) for tail in tails) >= MIN_HELD_BACK:
            break
    else:
        return Trained(fit(transcripts, progress=progress))
    trial = fit(heads, progress=lambda step, share: progress(f"Trial: {step}", 0.4 * share))
    report = validate(
        build_model(trial), tails, lambda step, share: progress(f"Trial: {step}", 0.4 + share / 10)
    )
    before = None if start is None else score(tails, assign_all(load_model(start), tails))
    return Trained(
        fit(transcripts, progress=lambda step, share: progress(step, 0.5 + share / 2)), report, before
    )
