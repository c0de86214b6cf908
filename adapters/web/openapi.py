"""Describes bodies in the OpenAPI document. They are msgspec records, which FastAPI cannot describe."""

from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from msgspec import Struct

JSON = "application/json"


class Error(Struct):
    """One line that names the field or file and the remedy."""

    error: str


def _schema(kind: Any) -> dict[str, Any]:
    """Carries its components along, for `openapi_document` to gather."""
    (schema,), components = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    return {"schema": schema, "components": components}


def described(
    takes: Any = None, gives: Any = None, *, example: object = None, media: str = JSON, status: int = 200
) -> dict[str, Any]:
    """A route's `openapi_extra`. Answering with `bytes` means a file."""
    success = {"description": "A file." if gives is bytes else "Done."}
    content = {} if gives in (None, bytes) else {"content": {JSON: _schema(gives)}}
    refusal = {"description": "Refused.", "content": {JSON: _schema(Error)}}
    extra: dict[str, Any] = {"answers": {str(status): success | content, "4XX": refusal}}
    if takes is not None:
        body = _schema(takes) | ({} if example is None else {"example": example})
        extra["requestBody"] = {"required": True, "content": {media: body}}
    return extra


def openapi_document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, description=app.description, routes=app.routes
    )
    schemas: dict[str, Any] = {}
    for methods in document["paths"].values():
        for operation in methods.values():
            operation["responses"] = operation.pop("answers")
            for part in (operation.get("requestBody", {}), *operation["responses"].values()):
                for content in part.get("content", {}).values():
                    schemas |= content.pop("components")
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return document
