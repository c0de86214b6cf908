from pathlib import Path

import typer

SAMPLE_CHAT = Path(__file__).with_name("sample_chat.json")

app = typer.Typer()
