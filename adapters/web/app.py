"""Puts the server together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.staticfiles import StaticFiles

from adapters.web import codi_routes, pages, run_routes, stream_routes
from adapters.web.guard import Guard
from adapters.web.models import preload
from adapters.web.openapi import openapi_document
from adapters.web.options import Options
from adapters.web.templating import STATIC
from adapters.web.workers import Workers
from adapters.web.workspace import MissingError
from disentangler import UnbraidError
from storage.database import StorageError

_ABOUT = (
    "Separates interleaved chat into conversations. If the server has keys, send one as "
    "`Authorization: Bearer KEY`. A refusal is a 4xx whose `error` names the field."
)


def create_app(options: Options) -> FastAPI:
    try:
        options.data.mkdir(0o700, parents=True, exist_ok=True)
        for owner in options.keys.values() or [""]:
            options.workspace(owner).path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UnbraidError(
            f"{options.data}: {error.strerror}. Give a writable folder with --data."
        ) from error

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        workers, streams = Workers(), stream_routes.Streams(options)
        warming = asyncio.create_task(workers.call(partial(preload, options.model)))
        try:
            yield {"options": options, "workers": workers, "streams": streams}
        finally:
            warming.cancel()
            await asyncio.gather(warming, workers.close(), streams.close(), return_exceptions=True)

    app = FastAPI(
        title="Unbraid",
        version=version("unbraid"),
        description=_ABOUT,
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        # FastAPI's own pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for module in (codi_routes, stream_routes, run_routes):
        app.include_router(module.router, prefix="/api")
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.openapi = cache(partial(openapi_document, app))  # type: ignore[method-assign]
    for kind in (UnbraidError, HTTPException, RequestValidationError, ClientDisconnect, OSError, Exception):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, keyed=bool(options.keys), upload_megabytes=options.upload_megabytes)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return JSONResponse({"error": error.detail}, error.status_code, error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            status, text = 400, f"`{first['loc'][-1]}`: {first['msg']}."
        case StorageError():
            status, text = 503, str(error)
        case UnbraidError() | ClientDisconnect():
            status, text = 404 if isinstance(error, MissingError) else 400, str(error)
        case OSError():
            status, text = 503, f"The server could not do that: {error.strerror or error}."
        case _:
            status, text = 500, "Unbraid failed unexpectedly. The server's log has the details."
    return JSONResponse({"error": text}, status)
