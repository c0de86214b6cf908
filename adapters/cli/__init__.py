"""The `unbraid` command."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from adapters.cli import batch, database, demo, live, models, serve
from adapters.cli.terminal import say
from disentangler import UnbraidError

DEBUG_VARIABLE = "UNBRAID_DEBUG"

app = typer.Typer(
    name="unbraid",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (demo, live, batch, models, database, serve):
    app.add_typer(module.app)


@app.callback(invoke_without_command=True)
def unbraid(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Separates interleaved chat into conversations. Try `unbraid demo`."""
    if version:
        from importlib import metadata

        print(f"unbraid {metadata.version('unbraid')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: list[str] | None = None) -> int:
    """Run one command and give its exit status. Every failure is one line on standard error."""
    try:
        status = typer.main.get_command(app).main(arguments, "unbraid", standalone_mode=False)
        sys.stdout.flush()
    except UnbraidError as error:
        say(f"error: {error}")
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        say(f"error: {error.format_message()} See `{context.command_path if context else 'unbraid'} --help`.")
        return 2
    except (KeyboardInterrupt, typer.Abort):
        return 128 + signal.SIGINT
    except BrokenPipeError:
        pass  # The reader has all it wants, as `head` does.
    except MemoryError:
        say("error: out of memory. Take less at a time with --channel or --since, or use --format jsonl.")
    except OSError as error:
        say(f"error: {error.filename or 'output'}: {error.strerror or error}. Check the path and the disk.")
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        say(f"error: unexpected {error!r}. Please report this, with what {DEBUG_VARIABLE}=1 shows.")
    else:
        return status if isinstance(status, int) else 0
    return 1


def main() -> None:
    # Leave as on Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # Chat holds characters that some terminals lack.
        sys.stdout.reconfigure(errors="replace")
    # Numba's import makes so many objects that collecting them, now and at exit, takes a third of a second.
    gc.set_threshold(20_000)
    status = run()
    gc.freeze()
    try:
        sys.stdout.flush()
    except OSError:  # Python would try once more as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
