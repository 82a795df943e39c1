"""The council: answers, a blind ranking, a Borda tally, and a chair that writes it up."""

from consensus.calls.dispatch import Dispatcher
from consensus.calls.estimate import Planned
from consensus.modes.mode import About, Mode
from consensus.modes.stages import answers, chair, outcome, reviews
from consensus.modes.stages.schema import PACE_MENU, OpenResult, PaceOptions
from consensus.runs.brief import Brief
from consensus.runs.state import RunState


def run(dispatcher: Dispatcher) -> None:
    pace = dispatcher.state.brief.council.pace
    seats = answers.ask(dispatcher, hurry=pace == "quick")
    if len(seats) >= reviews.FEWEST_TO_RANK:
        reviews.ask(dispatcher, seats, rank=True, hurry=pace != "patient")
    if len(seats) > 1:
        chair.synthesise(dispatcher, seats, "chair")


def plan(brief: Brief) -> list[Planned]:
    stages = [first := answers.plan(brief)]
    if len(first.seats) >= reviews.FEWEST_TO_RANK:
        stages.append(reviews.plan(brief, first))
    return [*stages, chair.plan(brief, stages)] if len(first.seats) > 1 else stages


def result(state: RunState) -> OpenResult:
    found = outcome.result(state, "Synthesis")
    if not found.reviews and (found.chairing or state.status == "finished"):
        found.ranking_note = "With fewer than three answers there is no ranking."
    elif not found.ranking and state.status == "finished":
        found.ranking_note = "No review gave a ranking."
    return found


MODE = Mode(
    about=About(
        placeholder="Ask an open question…",
        gives="One written answer, and where the models differed",
        method="Each seat answers in its own role, and then ranks the others without knowing "
        "whose they are. A chair writes the answer, and says where they differed.",
        examples=[
            "SQLite or PostgreSQL for a new product, and why?",
            "How should a small team price its first product?",
        ],
        menus={"pace": PACE_MENU},
    ),
    plan=plan,
    run=run,
    result=result,
    options=PaceOptions,
    chaired=True,
    merges=True,
    most_local_seats=reviews.FEWEST_TO_RANK,
)
