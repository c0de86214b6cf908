"""Runs a model over channels. Other processes only assign, so the written bytes never differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, starmap
from pathlib import Path
from secrets import token_hex

import msgspec

from adapters.exports.records import Channel, Channels, Row
from adapters.exports.spool import Feed
from adapters.exports.workers import Workers, shares
from adapters.exports.writers import pieces
from disentangler import MODEL_NAMES, Assignment, Message, Model, load_model, predict

_REMEMBER_ALL = 250_000
"""Up to this many messages, remembering every id costs less than finding out which are replied to."""
_SHARE = 20_000
_ASSIGNMENTS = msgspec.msgpack.Decoder(list[Assignment])


@dataclass(frozen=True)
class ModelChoice:
    """A model as the user named it, for any process to load."""

    name: str
    settings: tuple[tuple[str, str], ...] = ()
    _use: str = field(default_factory=token_hex)
    """Keeps a worker that outlives one command from serving the next a file that has changed since."""

    def load(self) -> Model:
        return _loaded(self)


@lru_cache(1)
def _loaded(choice: ModelChoice) -> Model:
    return load_model(choice.name, dict(choice.settings))


def _assigned(model: Model, feed: Feed) -> Iterator[tuple[Message, Assignment]]:
    replied_to = feed.replied_to() if feed.count > _REMEMBER_ALL else None
    return predict(model, feed.messages(), replied_to, read_ahead=True)


def _assign(choice: ModelChoice, feeds: list[Feed]) -> list[list[bytes]]:
    model = choice.load()
    return [
        list(map(msgspec.msgpack.encode, pieces(assignment for _, assignment in _assigned(model, feed))))
        for feed in feeds
    ]


def predicted(
    feeds: Sequence[Feed], choice: ModelChoice, workers: Workers
) -> Iterator[tuple[Channel, Iterator[Row]]]:
    """Each channel with the model's labels, lazily."""
    if not workers.scheduler and (workers.jobs == 1 or len(feeds) == 1):
        model = choice.load()
        for feed in feeds:
            yield feed.channel, starmap(Row.assigned, _assigned(model, feed))
        return
    if workers.scheduler and choice.name not in MODEL_NAMES:
        choice = replace(choice, name=str(Path(choice.name).absolute()))
    size = min(_SHARE, sum(feed.count for feed in feeds) // 64)
    calls = (
        (choice, [feed.portable(same_disk=not workers.scheduler) for feed in share])
        for share in shares(feeds, lambda feed: feed.count, size)
    )
    for packed, feed in zip(chain.from_iterable(workers.anywhere(_assign, calls)), feeds, strict=True):
        assignments = chain.from_iterable(map(_ASSIGNMENTS.decode, packed))
        yield feed.channel, map(Row.assigned, feed.messages(), assignments)


def without_context(feeds: Sequence[Feed], channels: Channels) -> Channels:
    """Drop the predictions for a labelled channel's context, which Kummerfeld's scorer counts as wrong."""
    for feed, (channel, rows) in zip(feeds, channels, strict=True):
        if feed.labelled:
            pairs = zip(feed.rows(), rows, strict=True)
            rows = (gold if gold.conversation is None else row for gold, row in pairs)
        yield channel, rows
