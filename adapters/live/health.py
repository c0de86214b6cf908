"""`/health` and Prometheus's `/metrics`, on loopback."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from bot.app import Bot
from disentangler import UnbraidError


@asynccontextmanager
async def serve_health(
    port: int, bot: Bot, connected: Callable[[], Awaitable[dict[str, bool]]]
) -> AsyncIterator[None]:
    async def health(_: web.Request) -> web.Response:
        platforms = await connected()
        ok = bot.problem is None and all(platforms.values())
        report = {"ok": ok, "connected": platforms, "problem": bot.problem}
        return web.json_response(report, status=200 if ok else 503)

    async def metrics(_: web.Request) -> web.Response:
        lines = ["# TYPE unbraid_connected gauge"]
        lines += [
            f'unbraid_connected{{platform="{name}"}} {up:d}' for name, up in (await connected()).items()
        ]
        for name, value in bot.metrics().items():
            lines += [
                f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}",
                f"{name} {value:.15g}",
            ]
        return web.Response(text="\n".join(lines) + "\n", content_type="text/plain; version=0.0.4")

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise UnbraidError(f"health.port: {error.strerror}. Choose another port.") from error
        yield
    finally:
        await runner.cleanup()
