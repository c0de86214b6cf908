"""The work behind CODI's routes. This happens in a worker process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from adapters.exports import Source, read_transcripts
from adapters.exports.limits import MAX_TEXT
from adapters.exports.readers.codi import Entry, Member
from adapters.exports.times import parse_time
from adapters.web.decoding import decode
from adapters.web.models import Offer, Setting, choose
from adapters.web.workspace import MissingError, Workspace, write_whole
from disentangler import Transcript, UnbraidError
from disentangler.validation import Assignments, Report, assign_all, validate_with_assignments

GROUPS = ("chat", "discourse", "content")
Kind = Literal["prediction", "validation"]
Document = dict[str, Any]


class CodiChannel(Struct):
    messages: list[Entry]
    id: str | int | None = None
    name: str | None = None


class Community(Struct):
    """CODI's document. `features` switches the classic model's chat, discourse and content groups."""

    channels: list[CodiChannel]
    members: list[Member] = []
    platform: str | None = None
    features: Annotated[list[bool], Meta(min_length=3, max_length=3)] | None = None
    settings: dict[str, Setting] = {}


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    default_model: str
    model: str | None
    body: bytes


def predict(call: Call) -> bytes:
    community, transcripts = _read(call)
    offer, settings = _model(call, community)
    found = assign_all(offer.load(settings), transcripts)
    document = msgspec.json.encode(_labelled(call, transcripts, found))
    _remember(call, "prediction", document)
    return document


def validate(call: Call) -> bytes:
    community, transcripts = _read(call, labelled=True)
    offer, settings = _model(call, community)
    report, found = validate_with_assignments(offer.load(settings), transcripts)
    gold = {"gold": _document(call), "statistics": _table(report), "report": report}
    _remember(call, "validation", msgspec.json.encode(_labelled(call, transcripts, found) | gold))
    return msgspec.json.encode(report)


def train(call: Call) -> bytes:
    community, transcripts = _read(call, labelled=True)
    offer = choose(call.workspace, call.default_model, call.model or "classic")
    trained = offer.train(transcripts, _settings(offer, community), True, "api/train")
    write_whole(call.workspace.trained, trained.file.to_bytes())
    return msgspec.json.encode({"model": "trained", "held_back": trained.held_back})


def statistics(workspace: Workspace, kind: Kind | None) -> bytes:
    """The latest result, with the names under which CODI's own pages look for things."""
    kinds = [kind] if kind else ["prediction", "validation"]
    stored = [path for path in map(workspace.latest, kinds) if path.exists()]
    if not stored:
        raise MissingError(f"There is no {' or '.join(kinds)} yet. Post a document first.")
    latest = max(stored, key=lambda path: path.stat().st_mtime_ns)
    document: Document = {"statistics": {}} | msgspec.json.decode(latest.read_bytes())
    document["type"] = latest.suffix[1:]
    names = {str(member["id"]): member.get("name") for member in document.get("members", ())}
    for labelled in (document, document["gold"]) if document["type"] == "validation" else (document,):
        for message in _messages(labelled):
            message["conversationId"], message["text"] = message.get("conversation"), message["content"]
            message["author_username"] = names.get(str(message["authorId"]), message["authorId"])
    return msgspec.json.encode(document)


def _read(call: Call, labelled: bool = False) -> tuple[Community, list[Transcript]]:
    community = decode(call.body, Community, "The body")
    for number, channel in enumerate(community.channels):
        if len({str(message.id) for message in channel.messages}) < len(channel.messages):
            raise UnbraidError(f"Two of `$.channels[{number}].messages` have the same `id`.")
    try:
        transcripts = read_transcripts([Source.of_bytes(call.body, "The body")])
    except UnbraidError as error:
        raise UnbraidError(next(_faults(community), str(error))) from error
    if labelled and not any(chat.conversations for chat in transcripts):
        raise UnbraidError("No message has a `conversation`. Label some.")
    return community, transcripts


def _faults(community: Community) -> Iterator[str]:
    """What the schema cannot refuse, by its path. The reader names only the message."""
    for number, channel in enumerate(community.channels):
        for position, message in enumerate(channel.messages):
            path = f"$.channels[{number}].messages[{position}]"
            if len(message.content or "") > MAX_TEXT:
                yield f"`{path}.content` is longer than the limit of {MAX_TEXT:,} characters."
            try:
                parse_time(message.timestamp)
            except ValueError as error:
                yield f"`{path}.timestamp`: {error}."


def _model(call: Call, community: Community) -> tuple[Offer, dict[str, Setting]]:
    """As in CODI, what was last trained is what predicts, and `features` mean the classic model."""
    name = call.model or ("trained" if call.workspace.trained.exists() else None)
    offer = choose(call.workspace, call.default_model, name)
    if community.features and not call.model and offer.kind != "classic":
        offer = Offer.shipped("classic")
    return offer, _settings(offer, community)


def _settings(offer: Offer, community: Community) -> dict[str, Setting]:
    if community.features is None or offer.kind != "classic":
        return community.settings
    if not any(community.features):
        raise UnbraidError("`features` switches every group off. Set at least one of its three bits.")
    return community.settings | dict(zip(GROUPS, community.features, strict=True))


def _document(call: Call) -> Document:
    return decode(call.body, Document, "The body")


def _messages(document: Document) -> Iterator[Document]:
    for channel in document["channels"]:
        yield from channel["messages"]


def _labelled(call: Call, transcripts: list[Transcript], found: Assignments) -> Document:
    """The caller's own document, with nothing changed but each message's `conversation`."""
    document = _document(call)
    channels = [channel for channel in document["channels"] if channel["messages"]]
    for channel, chat, assignments in zip(channels, transcripts, found, strict=True):
        numbers = {m.id: a.conversation for m, a in zip(chat.messages, assignments, strict=True)}
        for message in channel["messages"]:
            message["conversation"] = f"T{numbers[str(message['id'])]}"
    return document


def _remember(call: Call, kind: Kind, document: bytes) -> None:
    write_whole(call.workspace.latest(kind), document)


def _table(report: Report) -> dict[str, Document]:
    """CODI's `statistics`, whose scores are fractions and whose clustering F1 is Shen F."""
    table: dict[str, Document] = {
        group.capitalize(): {
            "accuracy": scores.accuracy / 100,
            "precision": scores.precision / 100,
            "recall": scores.recall / 100,
            "f1_score": scores.f / 100,
        }
        for group, scores in report.pairs.items()
    }
    unscored = dict.fromkeys(("accuracy", "precision", "recall"))
    table["Combined-clustering"] = unscored | {"f1_score": report.shen_f / 100}
    return table
