"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from adapters.cli import app, run
from adapters.cli.demo import SAMPLE_CHAT
from benchmarks.chat import chat
from benchmarks.files import write_discord, write_slack

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [(page.name, code) for page in PAGES for code in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=[page for page, _ in blocks("python")])
def test_a_python_example_runs_and_prints(page, code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_CHAT, "labelled.json")

    exec(compile(code, page, "exec"), {})

    assert capsys.readouterr().out


def commands_in(code):
    lines = re.findall(r"^ *unbraid (.*)", code.replace("\\\n", " "), re.M)
    return [shlex.split(line.partition(" | ")[0], comments=True) for line in lines]


def test_each_example_command_exists_with_its_options():
    commands = get_command(app).commands
    examples = [words for _, code in blocks("sh") for words in commands_in(code)]
    assert len(examples) > 20
    for name, *words in examples:
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, words


def stands_alone(words):
    """Servers and clusters have tests of their own, and the corpora are not in the repository."""
    elsewhere = {"run", "doctor", "serve", "--scheduler"}
    return not any(word in elsewhere or word.startswith("train/") for word in words)


SCRIPTS = [
    (page, some) for page, code in blocks("sh") if (some := [*filter(stands_alone, commands_in(code))])
]


@pytest.mark.parametrize(("page", "script"), SCRIPTS, ids=[page for page, _ in SCRIPTS])
def test_a_shell_example_runs_and_gives_a_result(page, script, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name in ("labelled", "other", "general-annotation", "other-annotation"):
        shutil.copy(SAMPLE_CHAT, f"{name}.json")
    assert run(["convert", "labelled.json", "-o", "labelled.annot"]) == 0
    for name in ("export.zip", "slack-export.zip"):
        write_slack(Path(name), {"help": chat(200)})
    for name in ("exports", "discord-exports"):
        Path(name).mkdir()
        write_discord(Path(name, "general.json"), chat(200))

    for words in script:
        assert run(words) == 0, words
        said = capfd.readouterr()
        assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else said.out or said.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
