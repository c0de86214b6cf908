"""`unbraid predict` as a whole process, for each model, beside a plain-Python pass over the same file."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.chat import chat
from benchmarks.files import write_codi, write_jsonl
from benchmarks.processes import python, scale_argument, unbraid

RUNS = [
    ("standard", write_codi, 200_000),
    ("standard", write_jsonl, 200_000),
    ("gap", write_codi, 200_000),
    ("classic", write_codi, 20_000),
    ("single-pass", write_codi, 20_000),
    ("semantic", write_codi, 5_000),
]
_REPEATS = 2


def main() -> None:
    scale = scale_argument(__doc__)
    print("| Model | Input | Messages | A second | Plain pass | Times the plain pass | 1,000 messages |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name), Path(name, "out.jsonl")
        for model, write, size in RUNS:
            count, kind = int(size * scale), "json" if write is write_codi else "jsonl"
            small, large = (
                write(folder / f"small.{kind}", chat(1000)),
                write(folder / f"large.{kind}", chat(count)),
            )
            try:
                unbraid("predict", small, "--model", model, "-o", out)  # Fills Numba's cache.
            except subprocess.CalledProcessError:
                print(f"| `{model}` | not installed | | | | | |")
                continue
            start, whole = (
                min(unbraid("predict", path, "--model", model, "-o", out).seconds for _ in range(_REPEATS))
                for path in (small, large)
            )
            plain = min(python("-m", "benchmarks.plain_pass", large, out).seconds for _ in range(_REPEATS))
            print(
                f"| `{model}` | {'CODI JSON' if kind == 'json' else 'JSONL'} | {count:,} "
                f"| {count / whole:,.0f} | {count / plain:,.0f} | {whole / plain:.1f} | {start:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
