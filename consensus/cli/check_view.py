"""Draws a check in the terminal: its doubtful claims first."""

from collections.abc import Iterator

import click
from rich.console import Console, Group
from rich.padding import Padding
from rich.text import Text

from consensus.base.text import dollars
from consensus.checks.exports import doubtful
from consensus.checks.result import CheckedClaim, CheckResult
from consensus.cli.drawing import line, marked

_TONES = {"holds": "good", "wrong": "bad", "partly": "mixed", "disputed": "TIE"}


def show(result: CheckResult, *, as_json: bool) -> None:
    if as_json:
        click.echo(result.model_dump_json(indent=2, ensure_ascii=True))
        return
    console = Console()
    if result.status == "listed":
        print_list(result)
    else:
        console.print(line(result.outcome, "bold"))
        for claim in doubtful(result):
            heading = marked(_TONES[claim.mark], claim.mark.title(), "bold")
            heading.append(f"  line {_line_of(result, claim.start)}", "dim")
            details = Group(*_details(result, claim))
            console.print(Group("", heading, Padding(details, (0, 0, 0, 2), expand=False)))
        for each in result.unchecked:
            words = _one_line(result.text[each.start : each.end])
            console.print(
                Group(
                    "", marked("failed", f"Unchecked  line {_line_of(result, each.start)}: {words}")
                )
            )
            console.print(line(f"  {each.why}", "dim"))
        if holding := [claim for claim in result.claims if claim.mark == "holds"]:
            console.print(Group("", *(marked("good", claim.claim) for claim in holding)))
    console.print(Group("", *_footnotes(result)))


def print_list(result: CheckResult) -> None:
    console = Console()
    for number, claim in enumerate(result.claims, 1):
        console.print(line(f"{number:>3}. {claim.claim}", "" if claim.wanted else "dim strike"))
    for each in result.unchecked:
        words = _one_line(result.text[each.start : each.end])
        console.print(line(f"     Unchecked: {words} ({each.why})", "yellow"))
    if result.to_vote:
        price = (
            f"The votes cost {result.to_vote.sentence}"
            if result.to_vote.cost_usd
            else f"The votes are {result.to_vote.sentence}"
        )
        console.print(
            line(
                f"{result.outcome} {price}, under a budget of {dollars(result.budget_usd)}.", "bold"
            )
        )


def _details(result: CheckResult, claim: CheckedClaim) -> Iterator[Text]:
    sentence = _one_line(result.text[claim.start : claim.end])
    yield line(f"“{sentence}”")
    labelled = {
        "Claim": claim.claim != sentence and claim.claim,
        "Because": claim.because and claim.because.text,
        "Against": claim.against and claim.against.text,
        "Correction": claim.suggestion or claim.correction,
        "Sources": claim.silent and "No seat found a passage on it.",
    }
    labelled |= {each.name: each.url or f"“{each.passage}”" for each in claim.sources}
    for label, text in labelled.items():
        if isinstance(text, str):
            yield Text.assemble(line(f"{label}: ", "bold"), line(_one_line(text)))


def _footnotes(result: CheckResult) -> Iterator[Text]:
    yield from (line(words, "yellow") for words in (result.problem, result.warning) if words)
    if result.status == "listed":
        yield line("To hold the votes, run the same command with --yes.", "cyan")
    elif result.status == "stopped":
        yield line("The same command with --yes asks only what is missing.", "cyan")
    elif offer := result.to_research:
        words = (
            f"Add --research to search the web on the wrong and disputed claims: {offer.sentence}."
        )
        yield line(words, "cyan")
    yield line(f"Cost: {dollars(result.cost_usd)}. Check {result.id}.", "dim")


def _line_of(result: CheckResult, start: int) -> int:
    return result.text.count("\n", 0, start) + 1


def _one_line(text: str) -> str:
    return " ".join(text.split())
