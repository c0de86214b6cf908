"""Keeps other websites, and bodies past the upload limit, away from the server."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _names_loopback(authority: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{authority}").hostname or "")
    except ValueError:
        return False


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    keyed: bool
    upload_megabytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                cache = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update({**HEADERS, "Cache-Control": cache})
            await send(message)

        try:
            self._admit(scope)
        except HTTPException as refusal:
            await JSONResponse({"error": refusal.detail}, refusal.status_code)(scope, receive, protected)
        else:
            await self.app(scope, counted, protected)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # A website can point its own name at 127.0.0.1. With keys that gains it nothing, so any name will do.
        if not self.keyed and not _names_loopback(host):
            raise HTTPException(
                403,
                "The Host header must be localhost or a loopback address, unless UNBRAID_API_KEYS is set.",
            )
        if site := headers.get("sec-fetch-site"):
            foreign = site not in ("same-origin", "none")
        else:
            foreign = headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")
        # The pages hold no data and do nothing by being opened, so a link from elsewhere may lead to one.
        if foreign and (scope["method"] != "GET" or scope["path"].startswith("/api/")):
            raise HTTPException(403, "The Origin is another website, which may not use this server.")
        self._check_size(int(headers.get("content-length", 0)))

    def _check_size(self, size: int) -> None:
        if size > self.upload_megabytes << 20:
            raise HTTPException(
                413, f"The body is over the limit of {self.upload_megabytes} MB. Raise it with --max-upload."
            )
