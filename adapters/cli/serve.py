"""`unbraid serve`."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from disentangler import DEFAULT_MODEL, UnbraidError, load_model

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, UNBRAID_API_KEYS must be set.")
    ] = "127.0.0.1",
    model: Annotated[
        str, typer.Option(help="The default model: a name, or a file from `train`.")
    ] = DEFAULT_MODEL,
    data: Annotated[
        Path | None,
        typer.Option(help="Where results, labels and models are kept.", show_default="your data folder"),
    ] = None,
    max_upload: Annotated[int, typer.Option(min=1, metavar="MB", help="The largest request body.")] = 256,
) -> None:
    """Serve the web workbench and the REST API."""
    import uvicorn
    from platformdirs import user_data_path

    from adapters.web.app import create_app
    from adapters.web.guard import is_loopback
    from adapters.web.options import KEYS_VARIABLE, Options, parse_keys

    keys = parse_keys(os.environ.get(KEYS_VARIABLE, ""))
    if not keys and not is_loopback(host):
        raise UnbraidError(
            f"--host {host} would let other machines in. Set {KEYS_VARIABLE} to NAME:KEY pairs first."
        )
    if model != DEFAULT_MODEL:
        load_model(model)
    folder = (data or user_data_path("unbraid") / "workbench").absolute()
    web = create_app(Options(folder, model, max_upload, keys))
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UnbraidError(
            f"Cannot listen on {host}, port {port}: {error}. Change --port or --host."
        ) from error
    # Without this, accepted connections wait 40 ms between a response's head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if ":" in host else host
    print(f"Unbraid is at http://{address}:{listener.getsockname()[1]}/ (Ctrl+C stops it)", file=sys.stderr)
    config = uvicorn.Config(web, log_level="warning", ws="none", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])
