"""`ask --expect` exits with 0, 3 or 1, so that a script can act on the verdict."""

import pytest

from tests.forms.support import understanding
from tests.support import GROK, LUNA, rejection, votes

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
