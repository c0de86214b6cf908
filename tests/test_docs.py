"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from adapters.cli import app
from adapters.cli.demo import SAMPLE_CHAT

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


def test_each_example_command_exists_with_its_options():
    commands = get_command(app).commands
    lines = [
        line
        for _, code in blocks("sh")
        for line in re.findall(r"^ *unbraid (.*)", code.replace("\\\n", " "), re.M)
    ]
    assert len(lines) > 20
    for line in lines:
        name, *words = shlex.split(line.partition(" | ")[0], comments=True)
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
