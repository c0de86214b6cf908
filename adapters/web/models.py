"""The models that an owner may choose, and the settings that may be given over HTTP."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from adapters.web.workspace import Workspace
from disentangler import MODEL_NAMES, Model, Transcript, UnbraidError, load_model
from disentangler.catalog import SHIPPED, model_kind
from disentangler.engine import warm_up
from disentangler.holdback import Trained, train_and_report
from disentangler.kinds import Progress
from disentangler.model_file import Header, read_model_file

Setting = bool | int | float | str

_ABOUT = {
    "standard": "Fast and accurate, on any platform.",
    "semantic": "Reads meaning with a sentence encoder. Slower.",
    "classic": "Elsner and Charniak's pair classifier, as in CODI.",
    "single-pass": "Clusters by shared words. Needs no training.",
    "gap": "Follows native replies and splits at silences.",
}


class ModelInfo(Struct):
    """A model. `settings` has the JSON Schema of each setting; only the `tunable` ones need no training."""

    name: str
    title: str
    about: str
    default: bool
    trainable: bool
    adaptable: bool
    settings: dict[str, dict[str, Any]]
    tunable: list[str]


@dataclass(frozen=True)
class Offer:
    """A model on offer. Clients give its name, never a path."""

    name: str
    title: str
    source: str
    """What `load_model` takes."""

    @classmethod
    def shipped(cls, name: str) -> "Offer":
        return cls(name, name, name)

    @property
    def file(self) -> Path:
        return SHIPPED / f"{self.source}.model" if self.source in MODEL_NAMES else Path(self.source)

    @cached_property
    def header(self) -> Header | None:
        """None for a model that needs no weights."""
        if self.source in MODEL_NAMES and not self.file.exists():
            return None
        return read_model_file(self.file).header

    @property
    def kind(self) -> str:
        return self.source if self.source in MODEL_NAMES or not self.header else self.header.kind

    def load(self, settings: Mapping[str, Setting]) -> Model:
        self._check(settings)
        changed = self.file.stat().st_mtime_ns if self.file.exists() else 0
        return _load(self.source, changed, tuple(settings.items()))

    def train(
        self,
        transcripts: Sequence[Transcript],
        settings: Mapping[str, Setting],
        adapt: bool,
        source_name: str,
        progress: Progress = lambda step, share: None,
    ) -> Trained:
        """Adapt this model if that is wanted and its kind can be adapted; else fit a new one of its kind."""
        self._check(settings)
        start = self.source if adapt and model_kind(self.kind).adaptable else None
        return train_and_report(
            transcripts, self.kind, settings, start=start, sources=[source_name], progress=progress
        )

    def _check(self, settings: Mapping[str, Setting]) -> None:
        """Refuse free text, which could name a file on the server or something to download."""
        for name in settings:
            if name in (schemas := _schemas(self.kind)) and not _is_plain(schemas[name]):
                raise UnbraidError(f"The setting {name!r} can be given only on the command line.")


@lru_cache(maxsize=4)
def _load(source: str, _changed: int, settings: tuple[tuple[str, Setting], ...]) -> Model:
    return load_model(source, dict(settings))


def preload(source: str) -> None:
    """Have a worker ready before the first request needs it."""
    warm_up(Offer("", "", source).load({}))


def _schemas(kind: str) -> dict[str, dict[str, Any]]:
    settings = model_kind(kind).settings
    schemas: dict[str, dict[str, Any]] = msgspec.json.schema(settings)["$defs"][settings.__name__][
        "properties"
    ]
    return schemas


def _is_plain(schema: Mapping[str, Any]) -> bool:
    return "enum" in schema or schema.get("type") in ("boolean", "integer", "number")


def offers(workspace: Workspace, default: str) -> Iterator[Offer]:
    """The default comes first."""
    yield Offer(default if default in MODEL_NAMES else "default", Path(default).name, default)
    yield from (Offer.shipped(name) for name in MODEL_NAMES if name != default)
    if workspace.trained.exists():
        yield Offer("trained", "Trained through the API", str(workspace.trained))
    for run in workspace.runs():
        if run.task == "train" and run.state == "done":
            title = f"{run.model_title} + {run.name} ({run.created.astimezone():%d %b %H:%M})"
            yield Offer(run.id, title, str(workspace.run(run.id).model))


def choose(workspace: Workspace, default: str, name: str | None) -> Offer:
    names = []
    for offer in offers(workspace, default):
        if offer.name == name or not name:
            return offer
        names.append(offer.name)
    raise UnbraidError(f"`model` is {name!r}, which is not one of {', '.join(names)}.")


def describe(workspace: Workspace, default: str) -> list[ModelInfo]:
    return [_describe(offer, offer.source == default) for offer in offers(workspace, default)]


def _describe(offer: Offer, default: bool) -> ModelInfo:
    kind, shipped = model_kind(offer.kind), offer.name in MODEL_NAMES
    trained_with = header.settings if (header := offer.header) else {}
    settings = {
        name: schema | {"default": trained_with.get(name, schema["default"])}
        for name, schema in _schemas(offer.kind).items()
        if _is_plain(schema)
    }
    return ModelInfo(
        offer.name,
        offer.title,
        _ABOUT[offer.name] if shipped else f"Your own {offer.kind} model.",
        default,
        trainable=kind.fit is not None and (shipped or kind.adaptable),
        adaptable=kind.adaptable,
        settings=settings,
        tunable=sorted(kind.tunable),
    )
