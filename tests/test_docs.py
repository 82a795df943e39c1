"""The docs' examples run, their links lead somewhere, and they name every command."""

import re
import shlex
import shutil
import subprocess

import pytest

from consensus.cli import cli
from tests.checks import support as checks
from tests.fake import Reply
from tests.forms.support import always_the_first, estimate, is_reading, options_seen
from tests.scripts import deliberating
from tests.support import ROOT
from tools import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def any_question(seen):
    if checks.is_reading(seen):
        return checks.as_written(seen)
    if is_reading(seen):
        return Reply('{"form": "choice", "options": ["Rust", "Go"]}')
    if "ESTIMATE:" in seen.prompt:
        return estimate(6650)
    return always_the_first(seen) if options_seen(seen) else deliberating()(seen)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh")], ids=lambda p: p.name
)
def test_the_examples_run(page, command, user, site, fake, environ, monkeypatch, tmp_path, capsys):
    fake.script = any_question
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for line in "".join(blocks(page, "sh")).splitlines():
        newest = next((run["id"] for run in user.get("runs")["runs"]), "")
        program, *words = shlex.split(
            line.partition(" > ")[0].replace("RUN", newest).replace("http://localhost:5063", site)
        )
        if program == "consensus":
            result = command(*words)
            assert result.exit_code == 0 and result.stdout, (line, result.output)
        else:
            assert subprocess.run([program, *words], capture_output=True, check=True).stdout, line
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    for code in blocks(page, "python"):
        exec(code.replace("http://localhost:5063", site), {})
        assert "AGREE" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_is_listed():
    text = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert [name for name in cli.commands if f"`{name}`" not in text] == []


def test_the_reference_is_what_the_program_says_today():
    assert reference.PAGE.read_text("utf-8") == reference.text(), "Run `make format`."
