"""What each kind of model's module offers the catalog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from disentangler.messages import Transcript
from disentangler.scoring import Model

if TYPE_CHECKING:
    from disentangler.model_file import ModelFile

S = TypeVar("S", bound=Struct)

Progress = Callable[[str, float], None]
"""Told the current step and the share of all work done. An exception raised in it cancels the work."""


@dataclass(frozen=True)
class Job:
    """What a model is fitted on."""

    transcripts: Sequence[Transcript]
    sources: list[str]
    """Names of the training data, for the model file's header."""
    seed: int
    progress: Progress
    start: "ModelFile | None" = None
    """A model to adapt, in place of starting from nothing."""


@dataclass(frozen=True)
class Kind(Generic[S]):
    """Each model's module has one of these, called KIND."""

    settings: type[S]
    """Every hyperparameter with its default, bounds and description (`msgspec.Meta`)."""
    build: Callable[[S, "ModelFile | None"], Model]
    """Makes the model; the file is None if none is shipped. Raises ValueError or KeyError on a mismatch."""
    fit: Callable[[S, Job], "ModelFile"] | None = None
    adaptable: bool = False
    tunable: frozenset[str] = frozenset()
    """The settings that can change without fitting again."""
