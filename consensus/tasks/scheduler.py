"""Keeps tasks, and fires them. Every process on a store may tick: each slot is claimed once."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, StringConstraints

from consensus.council import Ask, Budget, Name
from consensus.engine import Engine, new_id
from consensus.refusal import Refusal
from consensus.runs import spending
from consensus.runs.record import Record
from consensus.runs.shelf import Shelf
from consensus.runs.tables import scores
from consensus.schema import Data, Schema
from consensus.tasks import changes
from consensus.tasks.schedule import Schedule
from consensus.text import dollars

_STARTING_S = 60  # a run that is claimed and not stored by then was lost with its process
_CHARTED = 40
_TICK_S = 1.0
_logger = logging.getLogger(__name__)


class Plan(Schema):
    name: Name
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    council: Name = "court"
    research: bool = False
    schedule: Schedule = Schedule()
    budget_usd: Budget = 0.5  # for each run
    monthly_usd: Budget = 10  # for any 30 days
    watch: bool = True
    paused: bool = False
    # Left out, the saved one stays; empty, it is removed.
    webhook: Annotated[str, Field(pattern=r"^(https?://[^\s/]\S*)?$", max_length=2000)] | None = (
        None
    )

    @property
    def ask(self) -> Ask:
        return Ask(**self.model_dump(include={"question", "council", "research", "budget_usd"}))


class Task(Data):
    plan: Plan
    series: str
    next_at: float | None = None
    missed: int = 0
    pending: str | None = None  # the run that has been fired, and not yet looked at
    fired_at: float | None = None
    last_run: str | None = None
    problem: str | None = None
    baseline: changes.Snapshot | None = None
    change: changes.Change | None = None


class Point(Data):
    run: str
    at: float
    verdict: str | None
    votes: dict[str, int]


class TaskView(Task):
    has_webhook: bool
    spent_usd: float
    points: list[Point]


class Scheduler:
    def __init__(self, engine: Engine, clock: Callable[[], float] = time.time) -> None:
        self._engine, self._clock = engine, clock
        self.shelf = Shelf(engine.database, "task", Task)

    def save(self, plan: Plan) -> None:
        draft = self._engine.draft(plan.ask)
        if draft.refusal and not plan.paused:
            raise draft.refusal
        if draft.brief.council.is_blind:
            raise Refusal("A blind pick needs you there. Choose a council with another judge.")
        due = None if plan.paused else plan.schedule.after(self._clock())

        def edited(task: Task) -> Task:
            old, task.plan = task.plan, plan.model_copy()
            task.plan.webhook = old.webhook if plan.webhook is None else plan.webhook
            if (old.schedule, old.paused) != (plan.schedule, plan.paused):
                task.next_at = due
            if (old.question, old.council) != (plan.question, plan.council):
                task.baseline = task.change = None
            return task

        new = Task(plan=plan, series=f"task:{new_id()}", next_at=due)
        if not self.shelf.add(plan.name, new):
            self.shelf.change(plan.name, edited)

    def views(self) -> list[TaskView]:
        """A webhook's address is a secret, so it never comes back out."""
        return [
            TaskView(
                **dict(task) | {"plan": task.plan.model_copy(update={"webhook": None})},
                has_webhook=bool(task.plan.webhook),
                spent_usd=self._spent(task),
                points=self._points(task),
            )
            for task in self.shelf.all()
        ]

    def start(self) -> None:
        def keep_time() -> None:
            while not self._engine.closing:
                try:
                    self.tick()
                except Exception:  # one bad moment must not end every schedule
                    _logger.exception("The tasks could not be looked at")
                time.sleep(_TICK_S)

        threading.Thread(target=keep_time, name="tasks", daemon=True).start()

    def tick(self) -> None:
        for task in self.shelf.all():
            try:
                if task.pending:
                    self._look_at(task)
                if task.next_at and task.next_at <= self._clock():
                    self._fire(task.plan.name, on_schedule=True)
            except Refusal as refusal:  # the run or the task has kept its cause, if it could
                _logger.warning("Task %r: %s", task.plan.name, refusal.message)

    def run_now(self, name: str) -> str:
        if (task := self.shelf.get(name)).pending:
            self._look_at(task)
        if (run_id := self._fire(name, on_schedule=False)) is None:
            raise Refusal("This task's last run is still going. Wait for it, or stop it.", 409)
        return run_id

    def _fire(self, name: str, *, on_schedule: bool) -> str | None:
        now, run_id = self._clock(), new_id()

        def claimed(task: Task) -> Task | None:
            if on_schedule and (task.next_at is None or task.next_at > now):
                return None
            if on_schedule and task.next_at:
                slots, task.next_at = task.plan.schedule.catch_up(task.next_at, now)
                task.missed += slots if task.pending else slots - 1
            if not task.pending:
                task.pending, task.fired_at, task.problem = run_id, now, None
            return task

        task = self.shelf.change(name, claimed)
        if task is None or task.pending != run_id:
            return None
        try:
            ask, limit = task.plan.ask, task.plan.monthly_usd
            left = max(0, limit - self._spent(task))
            estimate = self._engine.draft(ask).brief.estimate
            if estimate and (estimate.cost_usd or 0) > left:
                raise Refusal(f"Its {dollars(limit)} for 30 days is spent. Raise that, or wait.")
            ask.budget_usd = min(ask.budget_usd, left)
            return self._engine.start(ask, run_id=run_id, series=task.series)
        except Refusal as refusal:
            self._note(name, pending=None, problem=refusal.message)
            raise

    def _look_at(self, task: Task) -> None:
        run_id = task.pending or ""
        try:
            if self._engine.is_running(run_id):
                return
            record = self._engine.record(run_id)
        except Refusal as refusal:
            if refusal.status == 404 and self._clock() > (task.fired_at or 0) + _STARTING_S:
                self._note(task.plan.name, pending=None)
            return
        seen = changes.snapshot(record)

        def settled(task: Task) -> Task | None:
            if task.pending != run_id:
                return None
            task.pending, task.last_run = None, run_id
            task.problem = None if seen else _trouble(record)
            if seen and task.plan.watch:
                change = task.baseline and changes.between(task.baseline, seen)
                task.change = change or task.change
                # A seat that has failed keeps its vote, for its next one to differ from.
                votes = (task.baseline.votes if task.baseline else {}) | seen.votes
                kept = task.baseline if task.baseline and not change else seen
                task.baseline = kept.model_copy(update={"votes": votes})
            return task

        done = self.shelf.change(task.plan.name, settled)
        if done and done.change and done.change.run == run_id and done.plan.webhook:
            problem = (
                "Offline mode is on, so the webhook was not called."
                if self._engine.settings().offline
                else changes.announce(done.plan.webhook, done.plan.name, done.change)
            )
            self._note(done.plan.name, problem=problem)

    def _note(self, name: str, **fields: object) -> None:
        self.shelf.change(name, lambda task: task.model_copy(update=fields))

    def _spent(self, task: Task) -> float:
        return spending.last_30_days(self._engine.database, task.series)

    def _points(self, task: Task) -> list[Point]:
        rows = self._engine.store.history(series=task.series, limit=_CHARTED)
        points = {
            row.id: Point(run=row.id, at=row.created_at, verdict=row.verdict, votes={})
            for row in reversed(rows)
        }
        cast = sa.select(scores.c.run_id, scores.c.vote, sa.func.count())
        cast = cast.where(scores.c.run_id.in_(points), scores.c.vote.is_not(None))
        with self._engine.database.reading() as connection:
            for run_id, vote, seats in connection.execute(cast.group_by("run_id", "vote")):
                points[run_id].votes[vote] = seats
        return list(points.values())


def _trouble(record: Record) -> str:
    causes = [seat.error.message for seat in record.seats if seat.error]
    return record.error or " ".join([record.caveat or record.sentence, *causes[:1]])
