"""What can be asked of a run that has ended. Each is checked here, and most resume it."""

from abc import abstractmethod
from typing import Annotated

from pydantic import StringConstraints

from consensus.base.fields import Budget, Effort, OutputLimit, ProviderName, Seconds, Weight
from consensus.base.refusal import MOST_CHARACTERS, MOST_ROUNDS, Refusal
from consensus.base.schema import Schema
from consensus.base.text import listed
from consensus.calls.estimate import Planned, estimate
from consensus.config.settings import Settings
from consensus.modes import mode_of, retries, vote
from consensus.modes.desk.blind_pick import letter_of
from consensus.modes.stages import grounding
from consensus.modes.vote.schema import FormName
from consensus.records.describe import describe, record_of
from consensus.records.record import Record
from consensus.requests.schema import Ask, Document, ModeName
from consensus.runs.brief import Estimate
from consensus.runs.events import (
    GroundingAsked,
    OppositeAsked,
    Picked,
    Resumption,
    Retried,
    RoundAdded,
    WordingChecked,
)
from consensus.runs.state import RunState
from consensus.seating.draft import check_budget, set_in
from consensus.seating.earlier import seats_of


class Action(Schema):
    """A paid action. Its plan gives the price on its button, and is checked against the budget."""

    budget_usd: Budget | None = None

    def __call__(self, state: RunState, settings: Settings) -> Resumption:
        more = self._estimate(state, settings).cost_usd
        budget = state.brief.council.budget_usd if self.budget_usd is None else self.budget_usd
        check_budget(more and more + (state.cost_usd or 0), budget, veiled=state.veiled)
        return self._event(state).model_copy(update={"budget_usd": self.budget_usd})

    def price(self, state: RunState, settings: Settings) -> Estimate:
        found = self._estimate(state, settings)
        if state.veiled:  # a seat's price would tell which model it is
            sentence = "The price is shown after your pick, and stays within the budget"
            return Estimate(cost_usd=None, seconds=0, calls=found.calls, sentence=sentence)
        return found

    def _estimate(self, state: RunState, settings: Settings) -> Estimate:
        council = state.brief.council.model_copy(update={"thrift": False})
        return estimate(self._plan(state, settings), council, settings)

    @abstractmethod
    def _plan(self, state: RunState, settings: Settings) -> list[Planned]:
        """Refuses if the action can't be taken."""

    @abstractmethod
    def _event(self, state: RunState) -> Resumption:
        """What the log says of it."""


class Resume(Action):
    """Asks again what did not finish: everything, or only these seats' calls."""

    seats: list[str] | None = None
    without_shortcut: bool = False  # a row that learned thrift settled goes on until it is certain
    max_tokens: OutputLimit | None = None
    timeout_s: Seconds | None = None
    idle_timeout_s: Seconds | None = None

    def _estimate(self, state: RunState, settings: Settings) -> Estimate:
        found = super()._estimate(state, settings)
        redone = retries.stages_redone(state, retries.unfinished(state, self.seats))
        if any(turn.status == "done" for stage in redone for turn in state.turns(stage)):
            found.sentence += ", with the later stages done again"
        return found

    def _plan(self, state: RunState, settings: Settings) -> list[Planned]:
        council = state.brief.council
        if council.blind and not (state.veiled or state.picked):
            raise Refusal("Its seats have been named, so no pick could be blind. Ask again.", 409)
        for seat in self.seats or ():
            if seat not in council.names:
                raise Refusal(
                    f"This run has no seat '{seat}'. It has {listed([*council.names])}.", 404
                )
            if not retries.unfinished(state, [seat]) and not _was_skipped(state, seat):
                raise Refusal(
                    f"{seat} or its stand-in has already answered, so there is nothing to retry.",
                    409,
                )
        brief = state.brief.model_copy()
        if self.max_tokens:
            brief.council = council.model_copy(update={"max_tokens": self.max_tokens})
        return retries.plan(state, mode_of(state).plan(brief), self.seats)

    def _event(self, state: RunState) -> Resumption:
        return Retried(**self.model_dump())


class Argue(Action):
    """Adds one round of argument to a finished vote."""

    def _plan(self, state: RunState, settings: Settings) -> list[Planned]:
        record = _finished_vote(state)
        if "argue" not in record.offers:
            if len(record.rounds) >= MOST_ROUNDS:
                raise Refusal(f"It has had {MOST_ROUNDS} rounds, which is the limit.", 409)
            raise Refusal("An argument needs two ballots.", 409)
        return vote.plan_next_round(state)

    def _event(self, state: RunState) -> Resumption:
        return RoundAdded(rounds=(state.last_round("revise") or 1) + 1)


class CheckWording(Action):
    """Puts the opposite to the seats. With none given a model writes it; `draft` stops there."""

    opposite: (
        Annotated[
            str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_CHARACTERS)
        ]
        | None
    ) = None
    draft: bool = False

    def _plan(self, state: RunState, settings: Settings) -> list[Planned]:
        record = _finished_vote(state)
        if "wording" not in record.offers:
            raise Refusal("Only a claim that some seat has voted on has a wording to check.", 409)
        if not self.draft and self.opposite == state.brief.question:
            raise Refusal("The opposite is the same as the question. Reword it.")
        return vote.plan_wording(state, settings, draft=self.draft)

    def _event(self, state: RunState) -> Resumption:
        return OppositeAsked() if self.draft else WordingChecked(opposite=self.opposite)


class Ground(Action):
    """Checks a desk's claims, or a vote's summaries, against sources."""

    online_checks: bool = False

    def _plan(self, state: RunState, settings: Settings) -> list[Planned]:
        record = record_of(state)
        claims = len(record.claims) or sum(bool(seat.summary) for seat in record.seats)
        if state.status != "finished" or not claims:
            raise Refusal("Only a finished vote or desk has claims to check.", 409)
        if state.veiled:
            raise Refusal("Pick an answer first.", 409)
        if self.online_checks and settings.offline:
            raise Refusal("Offline mode is on, so nothing is looked up online.", 409)
        judge = [state.brief.council.chair or state.brief.council.seats[0]]
        return [grounding.plan(state.brief, judge, claims)] if self.online_checks else []

    def _event(self, state: RunState) -> Resumption:
        return GroundingAsked(online_checks=self.online_checks)


class Pick(Schema):
    """The user's blind choice, which shows who wrote each answer."""

    seat: str

    def __call__(self, state: RunState, settings: Settings) -> Resumption:
        if not state.veiled:
            raise Refusal("This run has no pick to make. Ask the desk with the judge `pick`.", 409)
        if state.status != "finished":
            raise Refusal(f"This run is {state.status}. Resume it first.", 409)
        choices = [call.seat for call in state.turns("answer") if call.status == "done"]
        named = (s for s in choices if self.seat.lower() in (s.lower(), letter_of(s).lower()))
        if (seat := next(named, None)) is None:
            raise Refusal(f"There is no such answer. Pick {listed(choices, 'or')}.")
        return Picked(pick=seat)


class Again(Schema):
    """The same question as a new run of the same models, in another mode, form or effort."""

    mode: ModeName | None = None
    form: FormName | None = None
    effort: Effort | None = None
    research: bool | None = None
    budget_usd: Budget | None = None
    without: list[str] = []

    def __call__(self, record: Record) -> Ask:
        if record.veiled:
            raise Refusal("Pick an answer first.", 409)
        kept = {"rounds", "thrift", "research", "online_checks"}
        if self.mode in (None, record.mode):
            kept |= {"effort"} if self.form else {"effort", "form", "options", "unit"}
        return Ask(
            **set_in(seats_of(record, self.mode or record.mode))
            | record.council.model_dump(include=kept)
            | self.model_dump(exclude_none=True),
            question=record.question,
            documents=[Document(**document.model_dump()) for document in record.documents],
            in_place_of=record.id,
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


def _was_skipped(state: RunState, seat: str) -> bool:
    return any(key.seat == seat and call.status == "skipped" for key, call in state.latest.items())


def _require_vote(state: RunState) -> None:
    if not (council := state.brief.council).form:
        raise Refusal(f"This run is in {council.mode} mode, and only a vote can do that.", 409)


def _finished_vote(state: RunState) -> Record:
    _require_vote(state)
    if state.status != "finished":
        raise Refusal(f"This run is {state.status}. Resume it first.", 409)
    return record_of(state)
