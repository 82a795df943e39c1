"""Parallel: the answers alone, side by side."""

from consensus.calls.dispatch import Dispatcher
from consensus.calls.estimate import Planned
from consensus.modes.mode import About, Mode
from consensus.modes.stages import answers, outcome
from consensus.modes.stages.schema import OpenResult
from consensus.runs.brief import Brief
from consensus.runs.state import RunState


def run(dispatcher: Dispatcher) -> None:
    answers.ask(dispatcher)


def plan(brief: Brief) -> list[Planned]:
    return [answers.plan(brief)]


def result(state: RunState) -> OpenResult:
    return outcome.result(state, "")


MODE = Mode(
    about=About(
        placeholder="Ask anything…",
        gives="Every model's own answer, side by side",
        method="Each seat answers once, side by side. Nothing is ranked or merged.",
        examples=["Write a one-line slogan for a bicycle repair shop."],
    ),
    plan=plan,
    run=run,
    result=result,
)
