"""What can be asked of a run that has ended. Each is checked here, and most resume it."""

from dataclasses import replace
from typing import Annotated

from pydantic import StringConstraints

from consensus.council import Ask, Budget, Mode, ProviderName, Weight
from consensus.engine.briefing import check_budget, seats_of
from consensus.engine.veil import letter_of
from consensus.estimate import Planned, estimate
from consensus.modes import record_of, vote
from consensus.modes.stages import grounding
from consensus.refusal import MOST_CHARACTERS, MOST_ROUNDS, Refusal
from consensus.runs.describe import describe
from consensus.runs.events import RunResumed
from consensus.runs.record import Record
from consensus.runs.state import RunState
from consensus.schema import Schema
from consensus.settings import Settings
from consensus.text import listed


class Sequel(Schema):
    budget_usd: Budget | None = None

    def _check_budget(self, state: RunState, stages: list[Planned], settings: Settings) -> None:
        council = state.brief.council
        more = estimate(stages, council, settings).cost_usd
        budget = council.budget_usd if self.budget_usd is None else self.budget_usd
        check_budget(more and more + (state.cost_usd or 0), budget)


class Resume(Sequel):
    """Asks again what did not finish: everything, or only these seats' calls."""

    seats: list[str] | None = None

    def __call__(self, state: RunState, settings: Settings) -> RunResumed:
        if state.brief.council.is_blind and not (state.veiled or state.picked):
            raise Refusal("Its seats have been named, so no pick could be blind. Ask again.", 409)
        unfinished = {key.seat for key, call in state.latest.items() if call.status != "done"}
        for seat in self.seats or ():
            if seat not in (ids := [member.id for member in state.brief.council.everyone]):
                raise Refusal(f"This run has no seat '{seat}'. It has {listed(ids)}.", 404)
            if seat not in unfinished:
                raise Refusal(f"{seat} has already answered, so there is nothing to retry.", 409)
        return RunResumed(seats=self.seats, budget_usd=self.budget_usd)


class Argue(Sequel):
    """Adds one round of argument to a finished vote."""

    def __call__(self, state: RunState, settings: Settings) -> RunResumed:
        record = _finished_vote(state)
        held = len(record.rounds)
        if "argue" not in record.offers:
            spent = f"It has had {MOST_ROUNDS} rounds, which is the limit."
            raise Refusal(spent if held >= MOST_ROUNDS else "An argument needs two ballots.", 409)
        council = state.brief.council.model_copy(update={"rounds": held + 1})
        *_, before, added = vote.plan(state.brief.model_copy(update={"council": council}))
        skipped = {seat.id for seat in record.seats if seat.status == "skipped"}
        catching_up = replace(before, seats=[seat for seat in before.seats if seat.id in skipped])
        self._check_budget(state, [catching_up, added], settings)
        return RunResumed(seats=[], rounds=held + 1, budget_usd=self.budget_usd)


class CheckWording(Sequel):
    """Puts the opposite to the seats. With none given a model writes it; `draft` stops there."""

    opposite: (
        Annotated[
            str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_CHARACTERS)
        ]
        | None
    ) = None
    draft: bool = False

    def __call__(self, state: RunState, settings: Settings) -> RunResumed:
        if "wording" not in _finished_vote(state).offers:
            raise Refusal("No seat voted, so there is no wording to check.", 409)
        if self.draft:
            return RunResumed(seats=[], wording="draft", budget_usd=self.budget_usd)
        if self.opposite == state.brief.question:
            raise Refusal("The opposite is the same as the question. Reword it.")
        self._check_budget(state, vote.plan(state.brief)[:1], settings)
        return RunResumed(
            seats=[], wording="check", opposite=self.opposite, budget_usd=self.budget_usd
        )


class Ground(Sequel):
    """Checks a desk's claims, or a vote's summaries, against sources."""

    online_checks: bool = False

    def __call__(self, state: RunState, settings: Settings) -> RunResumed:
        record = record_of(state)
        claims = len(record.claims) or sum(bool(seat.summary) for seat in record.seats)
        if state.status != "finished" or not claims:
            raise Refusal("Only a finished vote or desk has claims to check.", 409)
        if state.veiled:
            raise Refusal("Pick an answer first.", 409)
        if self.online_checks and settings.offline:
            raise Refusal("Offline mode is on, so nothing is looked up online.", 409)
        if self.online_checks:
            judge = [state.brief.council.chair or state.brief.council.seats[0]]
            self._check_budget(state, [grounding.plan(state.brief, judge, claims)], settings)
        return RunResumed(seats=[], ground=True, **self.model_dump())


class Pick(Schema):
    """The user's blind choice, which lifts the veil."""

    seat: str

    def __call__(self, state: RunState, settings: Settings) -> RunResumed:
        if not state.veiled:
            raise Refusal("This run has no pick to make. Ask the desk with the judge `pick`.", 409)
        if state.status != "finished":
            raise Refusal(f"This run is {state.status}. Resume it first.", 409)
        choices = [call.seat for call in state.turns("answer") if call.status == "done"]
        named = (s for s in choices if self.seat.lower() in (s.lower(), letter_of(s).lower()))
        if (seat := next(named, None)) is None:
            raise Refusal(f"There is no such answer. Pick {listed(choices, 'or')}.")
        return RunResumed(seats=[], pick=seat)


class Again(Schema):
    """The same question as a new run of the same models, in another mode or with research."""

    mode: Mode | None = None
    research: bool | None = None
    budget_usd: Budget | None = None
    without: list[str] = []

    def __call__(self, record: Record) -> Ask:
        if record.veiled:
            raise Refusal("Pick an answer first.", 409)
        return Ask(
            **dict(seats_of(record, self.mode or record.mode))
            | record.council.model_dump(include={"rounds", "thrift", "research", "online_checks"})
            | self.model_dump(exclude_none=True),
            question=record.question,
            documents=record.documents,
            follows=record.follows,
        )


class Recount(Schema):
    """The same ballots under other weights. It calls nothing and stores nothing."""

    weights: dict[ProviderName, Weight]

    def __call__(self, state: RunState) -> Record:
        _require_vote(state)
        seated = state.brief.council.weights
        if unknown := [name for name in self.weights if name not in seated]:
            raise Refusal(
                f"'{unknown[0]}' did not sit in this run. Use {listed(list(seated), 'or')}."
            )
        return describe(state, vote.result(state, self.weights))


def _require_vote(state: RunState) -> None:
    if (mode := state.brief.council.mode) != "vote":
        raise Refusal(f"This run is in {mode} mode, and only a vote can do that.", 409)


def _finished_vote(state: RunState) -> Record:
    _require_vote(state)
    if state.status != "finished":
        raise Refusal(f"This run is {state.status}. Resume it first.", 409)
    return record_of(state)
