"""The board: personas criticise a plan and then each other, and a chair reports without ruling."""

from dataclasses import replace
from functools import partial

from consensus.base.text import listed
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.modes.mode import About, Mode
from consensus.modes.stages import answers, chair, outcome, reviews
from consensus.modes.stages.schema import PACE_MENU, OpenResult, PaceOptions
from consensus.reading.lead import lead_under
from consensus.reading.report import Report, flaws_in, read_draft, read_report
from consensus.runs.brief import Brief
from consensus.runs.state import RunState


class BoardResult(OpenResult):
    kill_criteria: list[str] = []


def run(dispatcher: Dispatcher) -> None:
    pace = dispatcher.state.brief.council.pace
    seats = answers.ask(dispatcher, hurry=pace == "quick")
    if len(seats) > 1:
        reviews.ask(dispatcher, seats, rank=False, hurry=pace != "patient")
    if seats:
        chair.synthesise(dispatcher, seats, "chair-board", partial(_checked, dispatcher.state))


def plan(brief: Brief) -> list[Planned]:
    stages = [first := answers.plan(brief)]
    if len(first.seats) > 1:
        stages.append(reviews.plan(brief, first))
    return [*stages, chair.plan(brief, stages)]


def result(state: RunState) -> BoardResult:
    written = chair.turn(state)
    alone = written is not None and len(written.shown) == 1
    heading = "One critic's report" if alone else "Report"
    found = BoardResult(**dict(outcome.result(state, heading)))
    if written and written.status == "done" and isinstance(written.reading, Report):
        found.kill_criteria = written.reading.kill_criteria
        if gravest := lead_under("Top three objections", found.synthesis or ""):
            found.lead = f"The gravest objection: {gravest}"
        if flaws := written.reading.flaws:
            found.sentence += f" It was asked for twice, and is still not in form: {listed(flaws)}."
    return found


def _checked(state: RunState, job: Job) -> Job:
    """A flawed report is asked for once more. The second is kept, unless only it lacks a part."""

    def read(reply: str) -> Report | None:
        first = state.latest[job.key]
        first_was_whole = first.unreadable and read_report(first.text)
        return read_report(reply) or (None if first_was_whole else read_draft(reply))

    def again(reply: str) -> prompts.Prompt:
        note = prompts.render("chair-board-again", reply=reply, flaws=listed(flaws_in(reply)))
        return job.prompt().followed_by(note)

    return replace(job, read=read, restate=again, is_flawed=lambda report: bool(report.flaws))


MODE = Mode(
    about=About(
        placeholder="Describe a plan or a business idea…",
        gives="The gravest objections to a plan, and when to give it up",
        method="Five critics examine the idea as a third party's, and then each other. The chair "
        "reports objections and kill criteria, and never rules on it.",
        examples=[
            "A weekly subscription that delivers fresh dog food to city flats.",
            "Rewrite our billing system in six months, with three engineers.",
        ],
        menus={"pace": PACE_MENU},
    ),
    plan=plan,
    run=run,
    result=result,
    options=PaceOptions,
    chaired=True,
    chairs_one=True,
    needs_roles=True,
    kind="planning",
)
