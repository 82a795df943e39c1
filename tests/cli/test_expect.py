"""`ask --expect` exits with 0, 3 or 1, so that a script can act on the verdict."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.forms.support import understanding
from tests.support import GROK, LUNA, ROOT, bare_environ, rejection, votes
from tests.uploads.test_folders import git, make

SEATS = [f"--seat={LUNA}", f"--seat={GROK}"]
OPTIONS = ["--option=Rust", "--option=Go"]


@pytest.mark.parametrize(
    ("first", "second", "arguments", "status"),
    [
        ("AGREE", "AGREE", ["--expect=agree"], 0),
        ("DISAGREE", "DISAGREE", ["--expect=AGREE"], 3),
        ("PARTIAL", "PARTIAL", ["--expect=PARTIAL"], 0),
        ("AGREE", "DISAGREE", ["--expect=PARTIAL"], 3),
        ("AGREE", "DISAGREE", ["--expect=AGREE", "--json"], 3),
        ("ABSTAIN", "ABSTAIN", ["--expect=AGREE"], 1),
        (rejection(), rejection(), ["--expect=AGREE"], 1),
        ("DISAGREE", "DISAGREE", [], 0),
        ("Go", "Go", [*OPTIONS, "--expect=go"], 0),
        ("Go", "Go", [*OPTIONS, "--expect=Rust"], 3),
        ("Go", "Rust", [*OPTIONS, "--expect=Rust"], 3),
    ],
)
def test_the_status_follows_the_verdict(command, fake, first, second, arguments, status):
    fake.script = votes(openai=first, xai=second)
    assert command("ask", "Is it safe?", *SEATS, *arguments).exit_code == status


def test_an_option_that_a_seat_finds_can_be_expected(command, fake):
    fake.script = understanding(votes("Go"), form="choice", options=["Rust", "Go"])
    assert command("ask", "Rust or Go?", *SEATS, "--expect=Go").exit_code == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["--expect=AGRE"],
        [*OPTIONS, "--expect=AGREE"],
        ["--form=number", "--expect=3"],
        ["--mode=council", "--expect=AGREE"],
    ],
)
def test_what_no_verdict_could_be_is_refused_unpaid(command, fake, arguments):
    assert (command("ask", "Is it safe?", *SEATS, *arguments).exit_code, fake.calls) == (2, [])


def test_the_documented_gate_fails_a_change_that_the_seats_reject(fake, environ, one_sdk, tmp_path):
    git(make(tmp_path, {"a.py": "safe = True"}), "init", "--initial-branch=main")
    for step in ("first", "second"):
        git(tmp_path, "add", "a.py")
        git(tmp_path, "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", step)
        git(make(tmp_path, {"a.py": "safe = False"}), "checkout", "-B", "change")
    fake.script = votes("DISAGREE")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    gate = ROOT / "examples/gate.sh"
    done = subprocess.run([gate, "main"], cwd=tmp_path, env=bare_environ() | environ | path)
    assert (done.returncode, "+safe = False" in fake.calls[0].prompt) == (3, True)
    assert gate.read_text().split("\n", 2)[2] in (ROOT / "docs/command-line.md").read_text()
