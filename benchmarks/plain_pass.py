"""The floor for `predict`: plain Python that parses a file, splits each text into words and writes a row."""

import json
import re
import sys
from pathlib import Path


def main(source: Path, target: Path) -> None:
    words = re.compile(r"\w+").findall
    with source.open(encoding="utf-8") as file, target.open("w", encoding="utf-8") as out:
        codi = source.suffix == ".json"
        author, text = ("authorId", "content") if codi else ("author", "text")
        for message in json.load(file)["channels"][0]["messages"] if codi else map(json.loads, file):
            row = {
                "channel": "1",
                "id": message["id"],
                "author": message[author],
                "timestamp": message["timestamp"],
                "text": message[text],
                "conversation": len(words(message[text].lower())),
                "parent": None,
                "confidence": 1.0,
            }
            out.write(json.dumps(row) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
