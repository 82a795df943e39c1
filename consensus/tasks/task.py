"""A task: what the user planned, and what its runs have shown so far."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from consensus.base.fields import Budget, Name
from consensus.base.options import Line, Options
from consensus.base.schema import Data, Schema
from consensus.modes.vote.schema import FormName
from consensus.records.record import Record
from consensus.requests.schema import Ask
from consensus.tasks import changes
from consensus.tasks.schedule import Schedule

_ASKS = {"question", "council", "form", "options", "unit", "research"}


class Plan(Schema):
    name: Name
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    council: Name = "court"
    form: FormName | None = None
    options: Options = []
    unit: Line | None = None
    research: bool = False
    schedule: Schedule = Schedule()
    budget_usd: Budget = 0.5  # for each run
    monthly_usd: Budget = 10  # for any 30 days
    watch: bool = True
    paused: bool = False
    # Left out, the saved one stays; empty, it is removed.
    webhook: Annotated[str, Field(max_length=2000)] | None = None
    sends: Literal["changes", "reports"] = "changes"  # to the webhook, or to any such address

    @property
    def ask(self) -> Ask:
        return Ask(**self.model_dump(include={*_ASKS, "budget_usd"}))

    def due_after(self, now: float) -> float | None:
        return None if self.paused else self.schedule.after(now)


class Task(Data):
    plan: Plan
    series: str
    next_at: float | None = None
    missed: int = 0
    pending: str | None = None  # the run that has been fired, and not yet looked at
    outdated: str | None = None  # a run that was going when what the task asks was edited
    last_run: str | None = None
    problem: str | None = None  # with the last run
    unposted: str | None = None  # why the webhook was not told of the last change
    baseline: changes.Snapshot | None = None
    interim: changes.Snapshot | None = None  # the baseline while more seats fail than did in it
    change: changes.Change | None = None

    def edit(self, plan: Plan, now: float) -> None:
        old, self.plan = self.plan, plan.model_copy()
        if plan.webhook is None:
            self.plan.webhook = old.webhook
        else:
            self.unposted = None
        if (old.schedule, old.paused) != (plan.schedule, plan.paused):
            self.next_at = plan.due_after(now)
        if old.model_dump(include=_ASKS) != plan.model_dump(include=_ASKS):
            self.baseline = self.interim = self.change = self.problem = None
            self.outdated = self.pending

    def take_slots(self, now: float) -> int:
        """Moves on to the first slot that is still ahead, and says how many have come."""
        if self.next_at is None or self.next_at > now:
            return 0
        slots, self.next_at = self.plan.schedule.catch_up(self.next_at, now)
        return slots

    def settle(self, record: Record) -> None:
        """Takes in the pending run, which has ended."""
        seen = changes.snapshot(record)
        self.pending, self.last_run = None, record.id
        self.problem = None if seen else _trouble(record)
        if not seen or not self.plan.watch or record.id == self.outdated:
            return
        if self.baseline is None or not self.baseline.compares_with(seen):
            self.baseline = seen
        elif record.form:
            self._watch_vote(self.baseline, seen, record)
        else:
            self._watch_answer(self.baseline, seen)

    def _watch_vote(self, before: changes.Snapshot, seen: changes.Snapshot, record: Record) -> None:
        change = changes.in_vote(before, seen, record)
        self.change = change or self.change
        kept = seen if change else before
        self.baseline = kept.model_copy(update={"votes": before.votes | seen.votes})

    def _watch_answer(self, before: changes.Snapshot, seen: changes.Snapshot) -> None:
        """Other seats write another answer, so it is compared only with one by the same seats."""
        if set(seen.failed) < set(before.failed):
            self.baseline, self.interim = seen, None
            return
        if seen.failed == before.failed:
            self.interim = None
        elif self.interim and seen.failed == self.interim.failed:
            before = self.interim
        else:
            self.interim = seen
            return
        if change := changes.in_answer(before, seen):
            self.baseline, self.interim, self.change = seen, None, change


def _trouble(record: Record) -> str:
    causes = [seat.error.message for seat in record.seats if seat.error]
    return record.error or " ".join([record.caveat or record.sentence, *causes[:1]])
