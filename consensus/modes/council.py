"""The council: answers, a blind ranking, a Borda tally, and a chair that writes it up."""

from consensus.asking import Asker
from consensus.estimate import Planned
from consensus.modes.about import About
from consensus.modes.stages import answers, chair, outcome, reviews
from consensus.runs.events import Brief
from consensus.runs.record import Result
from consensus.runs.state import RunState

ABOUT = About(
    placeholder="Ask an open question…",
    heading="What shall we weigh",
    method="Each seat answers in its own role, and then ranks the others without knowing "
    "whose they are. A chair writes the answer, and says where they differed.",
    examples=[
        "SQLite or PostgreSQL for a new product, and why?",
        "How should a small team price its first product?",
    ],
)


def run(asker: Asker) -> None:
    pace = asker.state.brief.council.pace
    seats = answers.ask(asker, hurry=pace == "quick")
    if len(seats) >= reviews.FEWEST_TO_RANK:
        reviews.ask(asker, seats, rank=True, hurry=pace != "patient")
    if len(seats) > 1:
        chair.synthesise(asker, seats, "chair")


def plan(brief: Brief) -> list[Planned]:
    stages = [first := answers.plan(brief)]
    if len(first.seats) >= reviews.FEWEST_TO_RANK:
        stages.append(reviews.plan(brief, first))
    return [*stages, chair.plan(brief, stages)] if len(first.seats) > 1 else stages


def result(state: RunState) -> Result:
    found = outcome.result(state, "Synthesis")
    if not found.reviews and (found.chairing or state.status == "finished"):
        found.ranking_note = "With fewer than three answers there is no ranking."
    elif not found.ranking and state.status == "finished":
        found.ranking_note = "No review gave a ranking."
    return found
