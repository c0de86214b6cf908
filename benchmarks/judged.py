"""Scores states and digests against 100 model-labelled conversations of the dev corpora.

judged.jsonl holds only ids and labels: each conversation's state, and the messages that would do as its
opening, as its answer and as its outcome. The folder of corpora is given on the command line.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from adapters.exports import read_transcripts
from bot.digests import Digest, digest
from bot.states import state_of
from disentangler import Message
from storage.records import State


class Label(msgspec.Struct):
    corpus: str
    channel: str
    conversation: str
    state: str
    openings: set[str]
    answers: set[str]
    outcomes: set[str]


Judged = list[tuple[Label, list[Message]]]


def labelled(folder: Path) -> Judged:
    labels = msgspec.json.Decoder(Label).decode_lines(Path(__file__).with_suffix(".jsonl").read_bytes())
    found = defaultdict(list)
    for corpus in {label.corpus for label in labels}:
        for transcript in read_transcripts([folder / f"{corpus}.json"]):
            for message in transcript.messages:
                found[corpus, transcript.channel, transcript.conversations.get(message.id)].append(message)
    return [(label, found[label.corpus, label.channel, label.conversation]) for label in labels]


def plain_state(messages: Sequence[Message]) -> State:
    """The baseline: a question mark opens, anyone else replies, and the asker's "thank" resolves."""
    first = messages[0]
    if "?" not in first.text:
        return State.CHAT
    if all(message.author == first.author for message in messages):
        return State.OPEN
    thanked = any(
        message.author == first.author and "thank" in message.text.lower() for message in messages[1:]
    )
    return State.SEEMS_RESOLVED if thanked else State.REPLIED


def plain_digest(messages: Sequence[Message]) -> Digest:
    """The baseline: the first message, the first two by others, and the last."""
    replies = [message for message in messages if message.author != messages[0].author][:2]
    return Digest(messages[0], tuple(replies), messages[-1], replies[0] if replies else None)


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{sum(counted)} of {len(counted)}"


def figures(
    judged: Judged,
    state: Callable[[Sequence[Message]], State],
    summary: Callable[[Sequence[Message]], Digest],
) -> dict[str, str]:
    states = [(State[label.state], state(messages)) for label, messages in judged]
    digests = [(label, summary(messages)) for label, messages in judged]
    answered = [(label, found) for label, found in digests if label.answers]
    return {
        "State right, of four": share(gold is found for gold, found in states),
        "Listed as having no reply, and is an open question": share(
            gold is State.OPEN for gold, found in states if found is State.OPEN
        ),
        "Open questions that are listed": share(
            found is State.OPEN for gold, found in states if gold is State.OPEN
        ),
        "Seems resolved, and is": share(
            gold is found for gold, found in states if found is State.SEEMS_RESOLVED
        ),
        "Resolved, and seems so": share(
            gold is found for gold, found in states if gold is State.SEEMS_RESOLVED
        ),
        "Digest has the opening": share(found.opening.id in label.openings for label, found in digests),
        "Digest has an answer": share(
            any(message.id in label.answers for message in found.messages) for label, found in answered
        ),
        "Likely answer is one": share(
            bool(found.answer and found.answer.id in label.answers) for label, found in answered
        ),
        "Digest has the outcome": share(
            any(message.id in label.outcomes for message in found.messages)
            for label, found in digests
            if label.outcomes
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds discord.json, slack.json and slack-threads.json")
    judged = labelled(parser.parse_args().folder)
    ours, plain = figures(judged, state_of, digest), figures(judged, plain_state, plain_digest)
    print("| Measure | Unbraid | Baseline |\n|---|--:|--:|")
    for measure, figure in ours.items():
        print(f"| {measure} | {figure} | {plain[measure]} |")


if __name__ == "__main__":
    main()
