"""Parallel: the answers alone, side by side."""

from consensus.asking import Asker
from consensus.estimate import Planned
from consensus.modes.about import About
from consensus.modes.stages import answers, outcome
from consensus.runs.events import Brief
from consensus.runs.record import Result
from consensus.runs.state import RunState

ABOUT = About(
    placeholder="Ask anything…",
    heading="What shall we ask",
    method="Each seat answers once, side by side. Nothing is ranked or merged.",
    examples=["Write a one-line slogan for a bicycle repair shop."],
    chaired=False,
)


def run(asker: Asker) -> None:
    answers.ask(asker)


def plan(brief: Brief) -> list[Planned]:
    return [answers.plan(brief)]


def result(state: RunState) -> Result:
    return outcome.result(state, "")
