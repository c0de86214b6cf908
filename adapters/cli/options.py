"""Options that several commands share.

Under `@shared_options`, a parameter of type ModelChoice, ReadOptions or Output stands for a group of options.
"""

import codecs
import functools
import inspect
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from adapters.cli.output import Output
from adapters.exports import FORMATS, ReadOptions
from adapters.exports.predicting import ModelChoice
from adapters.exports.records import DateOrder, Labels
from adapters.exports.sources import BadInput
from adapters.exports.times import parse_time
from adapters.exports.writing import format_of
from disentangler import DEFAULT_MODEL, MODEL_NAMES, UnbraidError

Inputs = Annotated[
    list[str], Argument(metavar="INPUT", help="Files, folders or zips, or - for standard input.")
]
ModelOption = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help=f"{', '.join(MODEL_NAMES)}, or a file from `train`.")
]
SettingsOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the model. Repeatable.")
]


def model_settings(pairs: list[str] | None) -> dict[str, str]:
    settings = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise UnbraidError(f"--set {pair}: write a setting as KEY=VALUE, such as --set silence=600.")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


def _model_choice(model: ModelOption = DEFAULT_MODEL, settings: SettingsOption = None) -> ModelChoice:
    return ModelChoice(model, tuple(model_settings(settings).items()))


def _read_options(
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this channel, by name or id. Repeatable.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only from this date or time on (UTC).")] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="Only to the end of this date, or before this time.")
    ] = None,
    private: Annotated[
        bool, Option("--private", help="Read a Slack export's private channels and direct messages too.")
    ] = False,
    labels: Annotated[
        Labels, Option(help="With threads, each thread is a gold conversation, hidden from the model.")
    ] = "file",
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="For input that is not UTF-8 or UTF-16, such as cp1252.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="How to read a date such as 01/02/2024, if the file does not show it.")
    ] = None,
) -> ReadOptions:
    try:
        "".encode(encoding or "utf-8")
        codecs.getincrementaldecoder(encoding or "utf-8")
    except LookupError:
        raise UnbraidError(f"--encoding {encoding}: no such encoding. Try cp1252 or latin-1.") from None
    start, end = _moment("--since", since, date_order), _moment("--until", until, date_order)
    if end and until and ":" not in until and end.time() == datetime.min.time():
        end += timedelta(days=1, microseconds=0 if end.year < 9999 else -1)
    if start and end and start >= end:
        raise UnbraidError(f"--since {since} is not before --until {until}. Swap them.")
    return ReadOptions(tuple(channel or ()), start, end, private, labels, encoding, date_order)


def _moment(option: str, value: str | None, order: DateOrder | None) -> datetime | None:
    if value is None:
        return None
    try:
        if re.fullmatch(r"\d{1,8}", value):
            raise ValueError("write a whole date, such as 2024-05-31")
        return parse_time(value, order)
    except (ValueError, BadInput) as error:
        raise UnbraidError(f"{option} {value}: {str(error).rstrip('.')}.") from error


def _output(
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help=f"{', '.join(FORMATS)}. By default it follows the output's extension; "
            "with no file it is text on a terminal, and jsonl elsewhere.",
        ),
    ] = None,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
    ] = "-",
    anonymize: Annotated[
        bool, Option("--anonymize", help="Replace people with stable pseudonyms, in the text too.")
    ] = False,
) -> Output:
    path = None if output == "-" else Path(output)
    if format is not None and format.lower() not in FORMATS:
        raise UnbraidError(f"--format {format}: no such format. Choose from {', '.join(FORMATS)}.")
    if path and (path.is_dir() or not path.absolute().parent.is_dir()):
        raise UnbraidError(f"{path}: cannot be written. Name a file in a folder that exists.")
    chosen = format.lower() if format else format_of(path) if path else None
    if path and path.suffix not in ("", ".gz") and not chosen:
        raise UnbraidError(
            f"{path}: its extension names no format. Add --format, one of {', '.join(FORMATS)}."
        )
    return Output(chosen, path, anonymize)


_GROUPS: dict[object, Callable[..., object]] = {
    ModelChoice: _model_choice,
    ReadOptions: _read_options,
    Output: _output,
}


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Goes below `@app.command()`. The grouped parameters need no default."""
    own = inspect.signature(command).parameters.values()
    builders = {
        p.name: _GROUPS[p.annotation]
        for p in own
        if isinstance(p.annotation, type) and p.annotation in _GROUPS
    }
    members = {name: inspect.signature(builder).parameters for name, builder in builders.items()}

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        groups = {name: builders[name](**{key: given.pop(key) for key in members[name]}) for name in builders}
        command(**given, **groups)

    flat = [member for p in own for member in (members[p.name].values() if p.name in members else [p])]
    expanded.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in flat}
    return expanded
