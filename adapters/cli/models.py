"""`validate` and `train`."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Annotated

import msgspec
import typer

from adapters.cli.options import Inputs, SettingsOption, model_settings, shared_options
from adapters.cli.output import refuse_overwriting
from adapters.cli.terminal import Problems, progress_bar, say
from adapters.exports import ReadOptions, open_feeds, transcript
from adapters.exports.predicting import ModelChoice
from adapters.exports.writing import replacing
from disentangler import DEFAULT_MODEL, MODEL_NAMES, Transcript, UnbraidError, validation
from disentangler.holdback import DISCORD_POLICY, HOLD_BACK, MIN_HELD_BACK, Trained, train_and_report
from disentangler.kinds import Progress
from disentangler.validation import SCORE_TITLES, Report, Scores

app = typer.Typer()

JsonOption = Annotated[bool, typer.Option("--json", help="Write the report as JSON.")]


@app.command()
@shared_options
def validate(inputs: Inputs, choice: ModelChoice, options: ReadOptions, json: JsonOption = False) -> None:
    """Score a model against labelled chat, beside the gap rule."""
    started = perf_counter()
    model = choice.load()
    loaded = perf_counter()
    with Problems() as problems:
        transcripts = [channel for channel in _read(inputs, options, problems) if channel.conversations]
        seconds = {"load model": loaded - started, "read": perf_counter() - loaded}
        if problems.failed and not transcripts:
            return
        with progress_bar() as show:
            report = validation.validate(model, transcripts, show)
        report = msgspec.structs.replace(report, seconds=seconds | report.seconds)
        print(_json(report) if json else _validation_text(report, Path(choice.name).name))


@app.command()
@shared_options
def train(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    options: ReadOptions,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="KIND", help=f"The kind to fit; {DEFAULT_MODEL} by default."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Adapt this model (standard, semantic or a file)."),
    ] = None,
    settings: SettingsOption = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all chance.")] = 0,
    hold_back: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="First score a trial fit on this last share of the labels; 0 skips that. "
            "The model that is written is fitted on all of them.",
        ),
    ] = HOLD_BACK,
    json: JsonOption = False,
) -> None:
    """Fit a model on labelled chat, or adapt one to it."""
    # `--model` would take the first for a shipped model, and could not read the others.
    if str(output) in (*MODEL_NAMES, "-") or output.suffix == ".gz" or output.is_dir():
        raise UnbraidError(f"{output}: cannot be a model file. Name one such as ours.model.")
    refuse_overwriting(output, [*inputs, start or ""])
    chosen = model_settings(settings)
    with replacing(output) as file:
        # A model fitted on part of its input must not pass for a whole one, so a bad file ends the command.
        with Problems() as problems:
            transcripts = _read(inputs, options, problems, output)
        if any(channel.platform == "discord" for channel in transcripts):
            say(f"warning: {DISCORD_POLICY}")
        with progress_bar() as show:
            trained = train_and_report(
                transcripts,
                model,
                chosen,
                hold_back=hold_back,
                start=start,
                sources=[Path(name).absolute().name for name in inputs],
                seed=seed,
                progress=show if sys.stderr.isatty() else _progress_lines(),
            )
        file.write(trained.file.to_bytes())
    if hold_back and not trained.held_back:
        say(f"warning: no trial was scored, as fewer than {MIN_HELD_BACK} messages could be held back.")
    labelled = sum(len(channel.conversations) for channel in transcripts)
    summary = {
        "output": str(output),
        "messages": labelled,
        "held_back": trained.held_back,
        "start": trained.start,
    }
    print(_json(summary) if json else _training_text(trained, output, labelled, Path(start or "").name))


def _read(
    inputs: list[str], options: ReadOptions, problems: Problems, output: Path | None = None
) -> list[Transcript]:
    with (
        progress_bar() as show,
        open_feeds(inputs, options, problems, progress=partial(show, "Reading")) as feeds,
    ):
        refuse_overwriting(output, feeds.findings.files)
        return [transcript(feed.channel, feed.rows()) for feed in feeds]


def _progress_lines() -> Progress:
    """For a log, which cannot hold a bar: a line at each tenth of the work."""
    tenths = set()

    def show(step: str, share: float) -> None:
        if (tenth := int(10 * share)) not in tenths:
            tenths.add(tenth)
            say(f"{share:4.0%} {step}")

    return show


def _json(report: object) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def _validation_text(report: Report, name: str) -> str:
    steps = ", ".join(f"{step} {seconds:.2f}" for step, seconds in report.seconds.items())
    parts = [
        f"{report.messages:,} labelled messages in {report.gold_conversations:,} conversations, in percent:",
        _score_table({name: report, "gap rule": report.gap}),
        f"Seconds: {steps}.\nPredicted {report.messages_per_second:,.0f} messages a second.",
    ]
    if report.pairs:
        rows = [[group, *map(_cell, msgspec.structs.astuple(row))] for group, row in report.pairs.items()]
        parts.insert(2, _table([["Pair classifier", "accuracy", "precision", "recall", "F1"], *rows]))
    return "\n\n".join(parts)


def _training_text(trained: Trained, output: Path, labelled: int, start: str) -> str:
    wrote = (
        f"Wrote {output}: a {trained.file.header.kind} model fitted on all {labelled:,} labelled messages."
    )
    if not (trial := trained.held_back):
        return wrote
    before = {f"from {start}": trained.start} if trained.start else {}
    table = _score_table({"trial": trial, **before, "gap rule": trial.gap})
    heading = (
        f"A trial fit without the end of the labels, on {trial.messages:,} held-back messages, in percent:"
    )
    return f"{heading}\n\n{table}\n\n{wrote}"


def _score_table(columns: Mapping[str, Scores]) -> str:
    rows = [
        [title, *map(_cell, values)]
        for field, title in SCORE_TITLES.items()
        if (values := [getattr(scores, field) for scores in columns.values()])[0] is not None
    ]
    found = ["Conversations found", *(f"{scores.found_conversations:,}" for scores in columns.values())]
    return _table([["", *columns], *rows, found])


def _cell(score: float | None) -> str:
    return "-" if score is None else f"{score:.1f}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([title.ljust(first), *map(str.rjust, cells, others)]) for title, *cells in rows
    )
