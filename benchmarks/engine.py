"""The library, one message at a time, beside splitting the same message into words."""

import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.chat import chat
from benchmarks.processes import scale_argument
from disentangler import Disentangler, Message, UnbraidError, load_model, predict

COUNTS = {"standard": 100_000, "gap": 100_000, "classic": 20_000, "single-pass": 20_000, "semantic": 3_000}


def microseconds(work: Callable[[Message], object], messages: Sequence[Message]) -> list[float]:
    times = []
    for message in messages:
        started = time.perf_counter()
        work(message)
        times.append((time.perf_counter() - started) * 1e6)
    return times


def main() -> None:
    scale = scale_argument(__doc__)
    print("| Model | Messages | A second | p99 | Times splitting into words | Restart | Channel state |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, count in COUNTS.items():
        try:
            model = load_model(name)
        except UnbraidError:
            print(f"| `{name}` | not installed | | | | | |")
            continue
        messages = list(chat(int(count * scale), 3))
        # No engine may outlive its step, or `semantic` would find the texts already encoded.
        history = [(each, found.conversation) for each, found in predict(model, messages[: model.history])]
        times = microseconds(Disentangler(model).assign, messages)
        plain = microseconds(lambda message: message.text.casefold().split(), messages)
        started = time.perf_counter()
        Disentangler(model, history)
        restart = time.perf_counter() - started

        tracemalloc.start()
        engine = Disentangler(model)
        deque(map(engine.assign, chat(len(messages), 4)), maxlen=0)
        with_engine = tracemalloc.get_traced_memory()[0]
        del engine
        state = with_engine - tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        print(
            f"| `{name}` | {len(messages):,} | {1e6 / np.mean(times):,.0f} "
            f"| {np.percentile(times, 99):,.0f} µs "
            f"| {sum(times) / sum(plain):,.0f} | {restart * 1e3:,.0f} ms | {state / 1e6:.2f} MB |"
        )


if __name__ == "__main__":
    main()
