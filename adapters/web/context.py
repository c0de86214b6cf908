"""What every route is given: the caller's workspace and the server's shared parts."""

import asyncio
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from adapters.web.decoding import decode
from adapters.web.models import Offer, choose
from adapters.web.options import Options
from adapters.web.workers import Workers
from adapters.web.workspace import Workspace

T = TypeVar("T")

_BEARER = HTTPBearer(auto_error=False, description="Needed only when the server has keys.")


@dataclass(frozen=True)
class Context:
    request: Request
    options: Options
    workers: Workers
    owner: str
    """The key's name; empty on a server without keys."""

    @property
    def workspace(self) -> Workspace:
        return self.options.workspace(self.owner)

    async def model(self, name: str | None) -> Offer:
        return await asyncio.to_thread(choose, self.workspace, self.options.model, name)

    async def body(self, schema: type[T]) -> T:
        return decode(await self.request.body(), schema, "The body")

    async def work(self, work: Callable[[], T], lane: str = "requests") -> T:
        """Do `work` in another process, and stop it if the caller hangs up."""
        await self.request.body()
        working = asyncio.ensure_future(self.workers.call(work, lane))
        hanging_up = asyncio.ensure_future(self.request.receive())
        hanging_up.add_done_callback(lambda _: working.cancel())
        try:
            await asyncio.wait([working])
        finally:
            hanging_up.cancel()
        if working.cancelled():
            raise HTTPException(499, "The request was cancelled.")
        return working.result()


async def _context(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> Context:
    options: Options = request.state.options
    offered = given.credentials.encode() if given else b""
    owners = [owner for key, owner in options.keys.items() if hmac.compare_digest(key.encode(), offered)]
    if options.keys and not owners:
        raise HTTPException(
            401, "Send a valid API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"}
        )
    return Context(request, options, request.state.workers, owners[0] if owners else "")


Caller = Annotated[Context, Depends(_context)]


def answer(content: object, status: int = 200) -> Response:
    """JSON, unless it is bytes and so JSON already."""
    body = content if isinstance(content, bytes) else msgspec.json.encode(content)
    return Response(body, status, media_type="application/json")
