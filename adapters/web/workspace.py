"""What one owner has stored: a folder for each run, and the latest results of the CODI routes."""

import re
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from adapters.exports.writing import replacing
from disentangler import UnbraidError

Task = Literal["predict", "validate", "train", "annotate"]
_RUN_ID = re.compile(r"[0-9a-f]{16}")


class MissingError(UnbraidError):
    """The owner has no such thing."""


class ChannelSummary(Struct, frozen=True):
    name: str
    messages: int


class Run(Struct):
    """One task on one input. A finished `train` run is a model, named by its `id`."""

    id: str
    task: Task
    name: str
    model: str
    model_title: str
    created: datetime
    state: Literal["running", "done", "failed"] = "running"
    step: str = "Waiting"
    share: float = 0.0
    error: str = ""
    warnings: list[str] = []
    channels: list[ChannelSummary] = []
    report: dict[str, Any] | None = None


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    with replacing(path) as file:
        file.write(content)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def scratch(self) -> Path:
        """Removed when the run ends, and with it whatever was uploaded but not read."""
        return self.path / "scratch"

    @property
    def upload(self) -> Path:
        return self.scratch / "upload"

    @property
    def model(self) -> Path:
        return self.path / "trained.model"

    def file(self, kind: Literal["rows", "assignments", "view", "labels"], channel: int) -> Path:
        return self.path / f"{channel}.{kind}"

    def load(self) -> Run:
        try:
            return msgspec.json.decode((self.path / "run.json").read_bytes(), type=Run)
        except msgspec.DecodeError as error:
            # It stays in the list, where it can be deleted, and takes no other run down with it.
            name, text = self.path.name, f"Its run.json is damaged: {error}."
            return Run(name, "predict", name, "", "", datetime.now(UTC), "failed", error=text)

    def save(self, run: Run) -> None:
        write_whole(self.path / "run.json", msgspec.json.encode(run))

    # One number a message, changed in place: saving a key press costs the same in any size of channel.
    def start_labels(self, channel: int, numbers: list[int]) -> None:
        np.array(numbers, "<i4").tofile(self.file("labels", channel))

    def labels(self, channel: int) -> list[int]:
        numbers: list[int] = np.fromfile(self.file("labels", channel), "<i4").tolist()
        return numbers

    def relabel(self, channel: int, changes: Mapping[int, int]) -> None:
        numbers = np.memmap(self.file("labels", channel), "<i4", "r+")
        if (last := max(changes, default=0)) >= len(numbers):
            raise UnbraidError(f"`{last}` is no message's position. The last is {len(numbers) - 1}.")
        numbers[list(changes)] = list(changes.values())
        numbers.flush()


@dataclass(frozen=True)
class Workspace:
    path: Path

    @property
    def trained(self) -> Path:
        """What `api/train` last wrote."""
        return self.path / "trained.model"

    def latest(self, kind: str) -> Path:
        return self.path / f"latest.{kind}"

    def new_run(self) -> RunFolder:
        folder = RunFolder(self.path / "runs" / f"{time.time_ns() // 10**6:012x}{secrets.token_hex(2)}")
        folder.upload.mkdir(parents=True)
        return folder

    def run(self, run_id: str) -> RunFolder:
        if not (_RUN_ID.fullmatch(run_id) and (self.path / "runs" / run_id / "run.json").exists()):
            raise MissingError(f"There is no run {run_id!r}. It may have been deleted.")
        return RunFolder(self.path / "runs" / run_id)

    def runs(self) -> list[Run]:
        """Newest first."""
        runs = []
        for record in sorted(self.path.glob("runs/*/run.json"), reverse=True):
            with suppress(FileNotFoundError):  # Deleted meanwhile.
                runs.append(RunFolder(record.parent).load())
        return runs
