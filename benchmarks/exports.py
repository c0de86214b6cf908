"""`unbraid predict` on large exports: speed, peak memory, growth with size, and `--jobs 2`."""

import filecmp
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.chat import chat
from benchmarks.files import write_codi, write_discord, write_slack
from benchmarks.processes import Usage, scale_argument, unbraid

DISCORD_MESSAGES = 2_000_000
"""About 2 GB."""
SLACK_CHANNELS, SLACK_DAYS, SLACK_MESSAGES_A_DAY = 50, 100, 150
BASELINE_MESSAGES = 200_000


def _make(path: Path, count: int) -> None:
    if path.suffix == ".zip":
        each, pace = count // SLACK_CHANNELS, 86_400 / SLACK_MESSAGES_A_DAY
        write_slack(path, {f"channel-{n}": chat(each, n, pace=pace) for n in range(SLACK_CHANNELS)})
    else:
        (write_codi if path.stem in ("warm", "codi") else write_discord)(path, chat(count))


def main() -> None:
    scale = scale_argument(__doc__)
    counts = {
        "discord.json": int(DISCORD_MESSAGES * scale),
        "slack.zip": int(SLACK_DAYS * SLACK_MESSAGES_A_DAY * scale) * SLACK_CHANNELS,
        "tenth.json": int(DISCORD_MESSAGES * scale) // 10,
        "codi.json": int(BASELINE_MESSAGES * scale),
        "warm.json": 100,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(2) as makers:
            list(makers.map(_make, map(folder.joinpath, counts), counts.values()))
        unbraid("predict", folder / "warm.json", "-o", folder / "1.jsonl")
        print(
            "| Input | Size | Messages | Seconds | CPU seconds | A second | Against row 1 | Largest process |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        speeds: list[float] = []

        def measured(title: str, file: str, jobs: int = 1) -> Usage:
            used = unbraid("predict", folder / file, "--jobs", jobs, "-o", folder / f"{jobs}.jsonl")
            speeds.append(counts[file] / used.seconds)
            print(
                f"| {title} | {(folder / file).stat().st_size / 1e6:,.0f} MB | {counts[file]:,} "
                f"| {used.seconds:.1f} | {used.cpu_seconds:.1f} | {speeds[-1]:,.0f} "
                f"| {speeds[-1] / speeds[0]:.0%} | {used.megabytes:.0f} MB |",
                flush=True,
            )
            return used

        measured("CODI JSON, one channel", "codi.json")
        tenth = measured("Discord export, a tenth of the next", "tenth.json")
        whole = measured("Discord export, one channel", "discord.json")
        one = measured(f"Slack zip, about {SLACK_CHANNELS * SLACK_DAYS * scale:,.0f} files", "slack.zip")
        two = measured("The same with `--jobs 2`", "slack.zip", jobs=2)
        same = filecmp.cmp(folder / "1.jsonl", folder / "2.jsonl", shallow=False)
        print(f"\nTen times the input takes {whole.seconds / tenth.seconds:.1f} times as long.")
        print(f"Two jobs are {one.seconds / two.seconds:.2f} times as fast as one.")
        print(f"Their output is {'the same' if same else 'DIFFERENT'}.")


if __name__ == "__main__":
    main()
