"""Puts each prompt to the council and to its models alone, and has the answers judged."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.calls import prompts
from consensus.calls.availability import obstacle
from consensus.calls.dispatch import Job
from consensus.engine import Engine, new_id
from consensus.evaluation.grading import evened, is_right
from consensus.groups.group import Group
from consensus.modes import MODES
from consensus.modes.stages.answers import mask_for
from consensus.reading.ranking import Ranking, read_ranking
from consensus.records.record import Record
from consensus.requests.schema import Ask, Seat
from consensus.runs.brief import Seated
from consensus.seating.kinds import kind_of
from consensus.seating.line_up import as_seated, ready_models
from consensus.store.listing import BATCH
from consensus.uploads.sheets import Sheet

Outcome = Literal["win", "tie", "loss"]
_FINAL_LINE = "\n\nEnd your answer with ANSWER: and the result alone."
_ALL_THREE = 2  # the models alone and the referee together cost about as much as the council


class Attempt(Data):
    model: str
    text: str | None
    error: str | None = None
    cost_usd: float | None
    seconds: float | None
    right: bool | None = None
    council_outcome: Outcome | None = None  # None where a failure left nothing to compare
    referee_said: list[str] = []


class Trial(Data):
    prompt: str
    kind: str
    known: str | None
    runs: list[str]
    council: Attempt
    alone: list[Attempt]
    total_usd: float


class Evaluation:
    def __init__(self, engine: Engine, sheet: Sheet, ask: Ask, referee: str | None) -> None:
        self._engine, self._questions = engine, sheet.questions()
        self._known = sheet.column("answer", "known answer", "expected", "truth")
        self._kinds = sheet.column("kind", "tag", "category")
        draft = engine.draft(ask.model_copy(update={"question": self._questions[0]}))
        if draft.refusal:
            raise draft.refusal
        self.council, self.estimate = draft.brief.council, draft.brief.estimate
        self._mode = MODES[self.council.mode]
        if not self._mode.merges or len(self.council.seats) < 2:
            raise Refusal("An evaluation needs a council in council mode, with two or more seats.")
        self._ask = ask
        # As a batch's are, its runs are kept out of the history.
        self._group = Group(engine, f"{BATCH}evaluation-{new_id()}", self.council.budget_usd)
        self.models = list(dict.fromkeys(seat.model for seat in self.council.seats))
        self.referee = None if all(self._known) else self._outsider(referee)

    def trials(self) -> Iterator[Trial]:
        """Stops early when the budget is spent."""
        one_run_usd = (self.estimate and self.estimate.cost_usd) or 0
        for question, known, kind in zip(self._questions, self._known, self._kinds, strict=True):
            if self._group.left_usd < _ALL_THREE * one_run_usd:
                return
            yield self._trial(question, known, kind.lower() or kind_of(question, self._mode))

    def _outsider(self, named: str | None) -> Seated:
        settings = self._engine.settings()
        insiders = {seat.name for seat in self._as_seated([s.model for s in self.council.everyone])}
        offered = self._as_seated([named] if named else ready_models(settings))
        referee = next((seat for seat in offered if seat.name not in insiders), None)
        if referee is None:
            raise Refusal("The referee must be a model that is not on the council. Use --referee.")
        if trouble := obstacle(referee.model, settings):
            raise Refusal(f"The referee can't be asked. {trouble.message}")
        return referee

    def _as_seated(self, models: list[str]) -> list[Seated]:
        seats = [Seat(model=model) for model in dict.fromkeys(models)]
        return as_seated(seats, self._engine.settings())

    def _hold(self, **fields: object) -> Record:
        ask = self._ask.model_copy(update=fields)
        return self._engine.finish(self._group.start(self._engine.draft(ask), self._group.left_usd))

    def _trial(self, question: str, known: str, kind: str) -> Trial:
        asked = question + _FINAL_LINE if known else question
        together = self._hold(question=asked)
        seats = [Seat(model=model) for model in self.models]
        apart = self._hold(question=asked, mode="parallel", seats=seats)
        chair = [call for call in together.calls if call.stage == "chair" and call.finished_at]
        council = Attempt(
            model="council",
            text=together.synthesis and chair[-1].text,
            error=together.caveat,
            cost_usd=together.cost_usd,
            seconds=(chair[-1].finished_at or 0) - together.created_at if chair else None,
        )
        seconds = {call.seat: call.seconds for call in apart.calls}
        alone = [
            Attempt(
                model=seat.model,
                text=seat.text if seat.status == "done" else None,
                error=seat.error.message if seat.error else None,
                cost_usd=seat.cost_usd,
                seconds=seconds.get(seat.id),
            )
            for seat in apart.seats
        ]
        spent = (together.cost_usd or 0) + (apart.cost_usd or 0)
        rivals = [attempt for attempt in alone if attempt.text and council.text]
        if known:
            for attempt in (council, *alone):
                attempt.right = is_right(attempt.text, known) if attempt.text else None
            for rival in rivals:
                rival.council_outcome = _outcome(bool(council.right) - bool(rival.right))
        else:
            together.council.budget_usd = self._group.left_usd
            refereeing = self._have_judged(together, council, rivals)
            self._group.budget_usd -= refereeing  # the referee's calls belong to no run
            spent += refereeing
        return Trial(
            prompt=question,
            kind=kind,
            known=known or None,
            runs=[together.id, apart.id],
            council=council,
            alone=alone,
            total_usd=spent,
        )

    def _have_judged(self, run: Record, council: Attempt, rivals: list[Attempt]) -> float:
        """Each pair is read in both orders, and a win needs both. Returns what that cost."""
        assert self.referee
        dispatcher, mask, jobs = self._engine.scratch(run), mask_for(run), list[Job]()
        for rival in rivals:
            pair = [evened(mask(attempt.text or "")) for attempt in (council, rival)]
            for texts in (pair, pair[::-1]):
                prompt = partial(prompts.render, "referee", question=run.question, texts=texts)
                read = partial(read_ranking, count=2)
                jobs.append(Job("referee", len(jobs) + 1, self.referee, prompt, read))
        dispatcher.ask(jobs)
        calls = [dispatcher.state.latest[job.key] for job in jobs]
        for rival, first, second in zip(rivals, calls[::2], calls[1::2], strict=True):
            rival.referee_said = [c.error.message if c.error else c.text for c in (first, second)]
            if isinstance(first.reading, Ranking) and isinstance(second.reading, Ranking):
                best = first.reading.tiers[0], second.reading.tiers[0]
                rival.council_outcome = _outcome(
                    (best == (["A"], ["B"])) - (best == (["B"], ["A"]))
                )
        return dispatcher.state.cost_usd or 0


def _outcome(lead: int) -> Outcome:
    return "win" if lead > 0 else "loss" if lead < 0 else "tie"
