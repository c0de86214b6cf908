"""The routes that CODI's clients call."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from adapters.web import codi
from adapters.web.context import Caller, answer
from adapters.web.downloads import converted
from adapters.web.openapi import described
from disentangler.validation import Report

router = APIRouter(tags=["Whole channels, as in CODI"])

ModelName = Annotated[str | None, Query(description="A `name` from `/api/models`.")]
_LINES = (
    ("T1", 0, "1", "How do I undo my last commit?"),
    ("T2", 20, "2", "Is the package index down for anyone else?"),
    ("T1", 45, "3", "<@1> git reset --soft HEAD~1 undoes the commit"),
    ("T2", 60, "4", "<@2> the index is down here too"),
)
_EXAMPLE = {
    "platform": "discord",
    "members": [{"id": str(n), "name": name} for n, name in enumerate(("ada", "bo", "cy", "di"), 1)],
    "channels": [
        {
            "id": "help",
            "messages": [
                {"id": f"m{n}", "authorId": author, "timestamp": time, "content": text, "conversation": label}
                for n, (label, time, author, text) in enumerate(_LINES, 1)
            ],
        }
    ],
}


async def _answer(
    work: Callable[[codi.Call], bytes], caller: Caller, model: str | None, lane: str = "requests"
) -> Response:
    call = codi.Call(caller.workspace, caller.options.model, model, await caller.request.body())
    return answer(await caller.work(partial(work, call), lane))


@router.post("/predict", openapi_extra=described(codi.Community, codi.Community, example=_EXAMPLE))
async def predict(caller: Caller, model: ModelName = None) -> Response:
    """Answers with your document, each message given a `conversation` such as `T1`. Needs no training."""
    return await _answer(codi.predict, caller, model)


@router.post("/validate", openapi_extra=described(codi.Community, Report, example=_EXAMPLE))
async def validate(caller: Caller, model: ModelName = None) -> Response:
    """Scores a model against each message's `conversation`."""
    return await _answer(codi.validate, caller, model)


@router.post("/train", openapi_extra=described(codi.Community, dict[str, Any], example=_EXAMPLE))
async def train(caller: Caller, model: ModelName = None) -> Response:
    """Trains the classic model, or adapts `model`. `predict` and `validate` then use the result."""
    return await _answer(codi.train, caller, model, "training")


@router.delete("/train", status_code=204, openapi_extra=described(status=204))
async def forget_training(caller: Caller) -> None:
    """Erases the model from `train`, so that the shipped ones are used again."""
    caller.workspace.trained.unlink(missing_ok=True)


@router.post(
    "/convert",
    openapi_extra=described(
        str, codi.Community, media="text/plain", example="T1 0 ada :  hello\nT1 9 bo :  ada: hi\n"
    ),
)
async def convert(caller: Caller) -> Response:
    """Turns .annot text, or any other export of one file, into CODI's JSON."""
    return answer(await caller.work(partial(converted, await caller.request.body())))


@router.get("/statistics", openapi_extra=described(gives=codi.Community))
async def latest_result(caller: Caller) -> Response:
    """The latest prediction or validation, with its `type`; a validation has `statistics` and `gold`."""
    return answer(await caller.work(partial(codi.statistics, caller.workspace, None)))


@router.get("/statistics/{kind}", openapi_extra=described(gives=codi.Community))
async def latest_of_kind(kind: codi.Kind, caller: Caller) -> Response:
    """The latest result of one kind."""
    return answer(await caller.work(partial(codi.statistics, caller.workspace, kind)))
