"""Loads a model by name or path, and trains one of a given kind.

A kind's module is imported only when it is asked for, which keeps start-up short.
"""

import difflib
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from disentangler.errors import UnbraidError
from disentangler.kinds import Job, Kind, Progress
from disentangler.messages import Transcript, require_labels
from disentangler.model_file import ModelFile, damaged, read_model_file
from disentangler.scoring import Model

DEFAULT_MODEL = "standard"
SHIPPED = Path(__file__).parent / "shipped"
_MODULES = {
    "standard": "disentangler.ranker.standard",
    "semantic": "disentangler.ranker.semantic",
    "classic": "disentangler.classic",
    "single-pass": "disentangler.single_pass",
    "gap": "disentangler.gap",
}
MODEL_NAMES = tuple(_MODULES)


def model_kind(name: str) -> Kind[Any]:
    if name not in _MODULES:
        raise UnbraidError(f"There is no kind of model called {name!r}. Choose from {', '.join(_MODULES)}.")
    kind: Kind[Any] = import_module(_MODULES[name]).KIND
    return kind


def load_model(model: str | Path = DEFAULT_MODEL, settings: Mapping[str, object] | None = None) -> Model:
    """Load a shipped model by name, or a file that `train` wrote. `settings` may hold strings."""
    path = _path(model)
    if path is None:
        return model_kind(str(model)).build(_tuned(str(model), {}, settings), None)
    file = read_model_file(path)
    try:
        return build_model(file, settings)
    except (KeyError, ValueError) as error:
        raise damaged(path, error) from error


def build_model(file: ModelFile, settings: Mapping[str, object] | None = None) -> Model:
    """The model that a file, or the result of `train`, describes."""
    name = file.header.kind
    return model_kind(name).build(_tuned(name, file.header.settings, settings), file)


def train(
    transcripts: Sequence[Transcript],
    kind: str | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    start: str | Path | None = None,
    sources: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = lambda step, share: None,
) -> ModelFile:
    """Fit a model of `kind` on labelled transcripts, or adapt the model named by `start` to them."""
    base = read_model_file(path) if start is not None and (path := _path(start)) else None
    name = kind or (base.header.kind if base else DEFAULT_MODEL)
    recipe = model_kind(name)
    if recipe.fit is None:
        raise UnbraidError(f"The {name} model has nothing to learn. Choose another kind with --model.")
    if start is not None and not (base and recipe.adaptable and base.header.kind == name):
        raise UnbraidError(
            f"A {name} model cannot be adapted from {start}. Adapt standard or semantic, without --model."
        )
    require_labels(transcripts)
    chosen = _settings(name, base.header.settings if base else {}, settings or {})
    return recipe.fit(chosen, Job(transcripts, list(sources), seed, progress, base))


def _path(model: str | Path) -> Path | None:
    if model in MODEL_NAMES:
        shipped = SHIPPED / f"{model}.model"
        return shipped if shipped.exists() else None
    if not Path(model).is_file():
        raise UnbraidError(
            f"{model}: no such model. Give one of {', '.join(MODEL_NAMES)}, or a file from `unbraid train`."
        )
    return Path(model)


def _tuned(name: str, stored: Mapping[str, object], given: Mapping[str, object] | None) -> Any:
    settings = _settings(name, stored, given or {})
    for key in given or {}:
        if key not in model_kind(name).tunable:
            raise UnbraidError(
                f"The {name} setting {key!r} is fixed by training. Give it to `unbraid train`."
            )
    return settings


def _settings(name: str, stored: Mapping[str, object], given: Mapping[str, object]) -> Any:
    schema = model_kind(name).settings
    known = schema.__struct_fields__
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1) or known
            raise UnbraidError(f"The {name} model has no setting {key!r}. Did you mean {', '.join(close)}?")
    try:
        return msgspec.convert({**stored, **given}, schema, strict=False)
    except msgspec.ValidationError as error:
        raise UnbraidError(f"Bad setting for the {name} model: {error}.") from error
