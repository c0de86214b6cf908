"""Runs every benchmark but the soak, each in a process of its own, and prints their tables."""

from benchmarks.processes import python, scale_argument

scale = scale_argument(__doc__)
for name in ("engine", "predict", "exports", "pipeline", "commands", "bots", "web"):
    print(f"\n## {name}\n", flush=True)
    python("-m", f"benchmarks.{name}", "--scale", scale)
