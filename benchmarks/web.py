"""The REST API beside the library, and the pages on a 100,000-message channel in headless Chromium."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import httpx
from playwright.sync_api import Browser

from adapters.exports import Row, open_feeds, read_transcripts, write
from benchmarks.chat import chat, chat_transcript
from benchmarks.files import write_codi
from benchmarks.processes import scale_argument, unbraid
from benchmarks.serving import chromium, find_chromium, serving
from disentangler import DEFAULT_MODEL, Message, Model, load_model, predict

MESSAGES = 100_000
STREAMED = 2000
FRAMES = 300
# From the start of navigation to the first frame after the messages are drawn.
_OPENED = """async () => {
  while (!document.querySelector("body.ready #first .message")) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}"""
_SCROLL = """async (frames) => {
  const rows = document.querySelector("#first .rows");
  const times = [];
  rows.scrollTop = rows.scrollHeight / 2;
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    rows.scrollTop += frame < frames / 2 ? 60 : -60;
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _assign(model: Model, messages: list[Message]) -> None:
    list(predict(model, messages))


def _file_to_document(model: Model, path: Path) -> None:
    with open_feeds([path]) as feeds:
        channels = (
            (f.channel, (Row.assigned(*pair) for pair in predict(model, f.messages()))) for f in feeds
        )
        write(channels, "codi", BytesIO())


def _post(client: httpx.Client, path: str, body: bytes) -> None:
    client.post(path, content=body).raise_for_status()


def _rest(client: httpx.Client, folder: Path, count: int) -> None:
    model = load_model()
    print(f"| `{DEFAULT_MODEL}` | REST predict | Library, JSON to JSON | Ratio | `predict()` alone | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for size in (count // 100, count // 10, count):
        path = write_codi(folder / "chat.json", chat(size))
        works = (
            partial(_post, client, "/api/predict", path.read_bytes()),
            partial(_file_to_document, model, path),
            partial(_assign, model, list(read_transcripts([path])[0].messages)),
        )
        rounds = [list(map(_seconds, works)) for _ in range(3 if size == count else 7)]
        rest, library, alone = map(min, zip(*rounds, strict=True))
        print(
            f"| {size:,} messages | {rest:.3f} s | {library:.3f} s | {rest / library:.2f} "
            f"| {alone:.3f} s | {rest / alone:.2f} |"
        )


def _stream(client: httpx.Client, count: int) -> None:
    def send(message: Message) -> float:
        body = {"id": message.id, "author": message.author, "text": message.text}
        return _seconds(lambda: client.post("/api/stream/general", json=body).raise_for_status())

    times = statistics.quantiles(map(send, chat(count)), n=100)
    print(f"\nOne streamed message: {times[49] * 1e3:.1f} ms; p99 {times[98] * 1e3:.1f} ms.\n")


def _run(client: httpx.Client, task: str, path: Path) -> tuple[str, float]:
    started = time.perf_counter()
    run = client.post(
        "/api/runs", data={"task": task}, files={"files": (path.name, path.read_bytes())}
    ).json()
    run = client.get(f"/api/runs/{run['id']}?wait=true").json()
    if run["state"] != "done":
        raise RuntimeError(run["error"])
    return run["id"], time.perf_counter() - started


def _page(browser: Browser, title: str, address: str, made_in: float) -> None:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    milliseconds = page.evaluate(_OPENED)
    frames = statistics.quantiles(page.evaluate(_SCROLL, FRAMES), n=20)
    key = statistics.median(_seconds(partial(page.keyboard.press, "n")) for _ in range(21))
    print(
        f"| {title} | {made_in:.1f} s | {milliseconds / 1e3:.2f} s | {frames[9]:.1f} ms "
        f"| {frames[18]:.1f} ms | {key * 1e3:.0f} ms |"
    )
    page.close()


def _pages(client: httpx.Client, folder: Path, count: int) -> None:
    path, labelled, page = folder / "chat.json", chat_transcript(count), folder / "chat.html"
    with open_feeds([write_codi(path, labelled.messages)]) as (feed,), path.open("wb") as file:
        rows = (Row(message, labelled.conversations[message.id]) for message in feed.messages())
        write([(feed.channel, rows)], "codi", file)
    print(
        f"| {count:,} messages | Upload to result | Opens in | Frame, scrolling | Frame p95 | The `n` key |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    with chromium() as browser:
        for task, name in (("predict", "prediction"), ("validate", "validation"), ("annotate", "annotation")):
            run, seconds = _run(client, task, path)
            _page(browser, name.capitalize(), f"{client.base_url}/{name}/{run}", seconds)
        _page(browser, "`--format html`", page.as_uri(), unbraid("predict", path, "-o", page).seconds)


def main() -> None:
    scale = scale_argument(__doc__)
    with (
        tempfile.TemporaryDirectory() as name,
        serving(Path(name, "data")) as address,
        httpx.Client(base_url=address, timeout=None, trust_env=False) as client,
    ):
        _rest(client, Path(name), int(MESSAGES * scale))
        _stream(client, max(100, int(STREAMED * scale)))
        if find_chromium():
            _pages(client, Path(name), int(MESSAGES * scale))
        else:
            print("The pages were not timed, because Chromium is not on PATH.")


if __name__ == "__main__":
    main()
