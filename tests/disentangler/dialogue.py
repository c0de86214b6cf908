"""Small labelled chats, written a line a message."""

from datetime import UTC, datetime, timedelta

from disentangler import Message, Transcript

START = datetime(2025, 1, 1, tzinfo=UTC)


def said(*lines, pace=10):
    """Messages from lines such as "ann: hello", with ids counted from 0."""
    parts = (line.partition(": ") for line in lines)
    return [
        Message(str(index), author, START + timedelta(seconds=pace * index), text)
        for index, (author, _, text) in enumerate(parts)
    ]


def labelled(labels, links=(), channel="general"):
    """A message for each letter, which is its conversation; a dot is context."""
    conversations = {str(index): label for index, label in enumerate(labels) if label != "."}
    return Transcript(channel, said(*["ann: hello"] * len(labels)), conversations, dict(links))
