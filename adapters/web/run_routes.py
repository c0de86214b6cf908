"""The routes behind the pages: models, runs, their channels, labels and downloads."""

import asyncio
import shutil
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from msgspec import Meta, Struct
from starlette.datastructures import UploadFile

from adapters.cli.demo import SAMPLE_CHAT
from adapters.exports import FORMATS, ReadOptions
from adapters.exports.records import DateOrder
from adapters.web.context import Caller, answer
from adapters.web.decoding import decode
from adapters.web.downloads import written
from adapters.web.models import ModelInfo, Setting, describe
from adapters.web.openapi import described
from adapters.web.tasks import Labels, Order, perform
from adapters.web.views import View
from adapters.web.workspace import MissingError, Run, RunFolder, Task
from disentangler import UnbraidError

router = APIRouter(tags=["Workbench"])

MAX_FILES = 50_000
Encoding = Literal["cp1252", "cp1250", "cp1251", "mac_roman", "cp932", "gb18030", "big5", "cp949"]
Changes = dict[Annotated[int, Meta(ge=0)], Annotated[int, Meta(ge=0, le=2_000_000_000)]]


class RunForm(Struct, forbid_unknown_fields=True):
    task: Task = "predict"
    files: Annotated[list[bytes], Meta(description="Exports. A file's name may hold its folders.")] = []
    source: Annotated[str, Meta(description="In place of files: `demo`, or an earlier run's id.")] = ""
    model: Annotated[str, Meta(description="A `name` from `/api/models`.")] = ""
    settings: Annotated[str, Meta(description="The model's settings, as a JSON object.")] = "{}"
    adapt: Annotated[bool, Meta(description="Train on from the model, if it is `adaptable`.")] = True
    labels: Annotated[Labels, Meta(description="Where the gold labels come from.")] = "file"
    private: Annotated[bool, Meta(description="Also read Slack's private channels and messages.")] = False
    encoding: Annotated[Encoding | None, Meta(description="For text that is not Unicode.")] = None
    date_order: Annotated[DateOrder | None, Meta(description="For dates such as 03/04/2025.")] = None


@router.get("/models", openapi_extra=described(gives=list[ModelInfo]))
async def list_models(caller: Caller) -> Response:
    """The shipped models and your own, with their settings."""
    return answer(await caller.work(partial(describe, caller.workspace, caller.options.model)))


@router.post("/runs", openapi_extra=described(RunForm, Run, media="multipart/form-data", status=202))
async def start_run(caller: Caller) -> Response:
    """Start a task on exports of any format. Poll the run until its `state` is `done` or `failed`."""
    async with caller.request.form(max_files=MAX_FILES) as parts:
        uploads = [part for part in parts.getlist("files") if isinstance(part, UploadFile)]
        try:
            form = msgspec.convert(
                {key: parts[key] for key in parts if key != "files"}, RunForm, strict=False
            )
        except msgspec.ValidationError as error:
            raise UnbraidError(f"The form is not as expected: {error}.") from error
        if bool(uploads) == bool(form.source):
            raise UnbraidError("Send a multipart form with either `files` or a `source`.")
        names = [_upload_name(upload) for upload in uploads]
        settings = decode(form.settings, dict[str, Setting], "`settings`")
        offer = await caller.model(form.model)
        source: Path | RunFolder | None = None
        if form.source == "demo":
            source, name = SAMPLE_CHAT, "Demo chat"
        elif form.source:
            source, earlier = _finished(caller, form.source)
            name = earlier.name
        else:
            others = len({name.parts[0] for name in names}) - 1
            name = names[0].parts[0] + (f" and {others} more" if others else "")
        folder = caller.workspace.new_run()
        await asyncio.to_thread(_store, folder, dict(zip(names, uploads, strict=True)), len(uploads))
    run = Run(folder.path.name, form.task, name, offer.name, offer.title, datetime.now(UTC))
    reading = ReadOptions(private=form.private, encoding=form.encoding, date_order=form.date_order)
    order = Order(folder, source, reading, offer, settings, form.adapt, form.labels)
    caller.workers.start(folder, run, partial(perform, order))
    return answer(run, 202)


def _upload_name(upload: UploadFile) -> PurePosixPath:
    name = PurePosixPath((upload.filename or "").replace("\\", "/"))
    parts = [part.replace(":", "_") for part in name.parts if part.strip("./")]
    if not parts or "\0" in str(name):
        raise UnbraidError("One of `files` has no usable file name.")
    return PurePosixPath(*parts)


def _store(folder: RunFolder, uploads: dict[PurePosixPath, UploadFile], expected: int) -> None:
    try:
        if len(uploads) < expected:
            raise UnbraidError("Two of `files` have the same name. Rename one, or upload their folder.")
        for name, upload in uploads.items():
            path = folder.upload / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(upload.file, file)
            except OSError as error:
                raise UnbraidError(f"`files`: {name} cannot be stored ({error.strerror}).") from error
    except UnbraidError:
        shutil.rmtree(folder.path)
        raise


@router.get("/runs", openapi_extra=described(gives=list[Run]))
async def list_runs(caller: Caller) -> Response:
    """Your runs, newest first."""
    return answer([caller.workers.current(run) for run in caller.workspace.runs()])


@router.get("/runs/{run}", openapi_extra=described(gives=Run))
async def get_run(run: str, caller: Caller, wait: bool = False) -> Response:
    """A run's progress, then its channels and scores. With `wait`, answers only when the run has ended."""
    if wait:
        await caller.workers.wait(caller.workspace.run(run).path.name)
    return answer(caller.workers.current(caller.workspace.run(run).load()))


@router.delete("/runs/{run}", status_code=204, openapi_extra=described(status=204))
async def delete_run(run: str, caller: Caller) -> None:
    """Cancel the run if it is working, and erase it with its messages, labels and model."""
    folder = caller.workspace.run(run)
    await caller.workers.cancel(run)
    await asyncio.to_thread(shutil.rmtree, folder.path)


@router.get("/runs/{run}/download", openapi_extra=described(gives=bytes))
async def download_result(
    run: str,
    caller: Caller,
    format_name: Annotated[str, Query(alias="format", description="As for `unbraid predict`.")] = "jsonl",
    anonymize: bool = False,
) -> Response:
    """The conversations found or, for an annotation, the labels so far."""
    if format_name not in FORMATS:
        raise UnbraidError(f"`format` is {format_name!r}, which is not one of {', '.join(FORMATS)}.")
    folder, _ = _finished(caller, run)
    content = await caller.work(partial(written, folder, format_name, anonymize, caller.owner))
    return Response(content, 200, {"Content-Disposition": "attachment"}, FORMATS[format_name].media_type)


@router.get("/runs/{run}/model", openapi_extra=described(gives=bytes))
async def download_model(run: str, caller: Caller) -> Response:
    """What a `train` run made, for `--model`."""
    return FileResponse(_present(_finished(caller, run)[0].model, "model"))


@router.get("/runs/{run}/channels/{channel}", openapi_extra=described(gives=View))
async def get_channel(run: str, channel: int, caller: Caller) -> Response:
    """One of the run's `channels`, counted from 0, as the pages show it."""
    path = _present(_finished(caller, run)[0].file("view", channel), f"`channel` {channel}")
    return answer(await asyncio.to_thread(path.read_bytes))


@router.get("/runs/{run}/channels/{channel}/labels", openapi_extra=described(gives=list[int]))
async def get_labels(run: str, channel: int, caller: Caller) -> Response:
    """An annotation's conversation number for each message, or 0."""
    return answer(_annotation(caller, run, channel).labels(channel))


@router.patch(
    "/runs/{run}/channels/{channel}/labels",
    status_code=204,
    openapi_extra=described(Changes, example={"0": 1, "1": 1, "2": 0}, status=204),
)
async def change_labels(run: str, channel: int, caller: Caller) -> None:
    """Set conversation numbers by message position. 0 clears a label."""
    changes = await caller.body(Changes)
    await asyncio.to_thread(_annotation(caller, run, channel).relabel, channel, changes)


def _finished(caller: Caller, run_id: str) -> tuple[RunFolder, Run]:
    folder = caller.workspace.run(run_id)
    if (run := caller.workers.current(folder.load())).state != "done":
        raise UnbraidError(f"Run {run_id} has no result: its `state` is {run.state}.")
    return folder, run


def _annotation(caller: Caller, run_id: str, channel: int) -> RunFolder:
    folder = caller.workspace.run(run_id)
    _present(folder.file("labels", channel), f"labels for `channel` {channel}")
    return folder


def _present(path: Path, what: str) -> Path:
    if not path.exists():
        raise MissingError(f"This run has no {what}.")
    return path
