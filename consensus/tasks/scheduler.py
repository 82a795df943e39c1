"""Keeps tasks, and fires them. Every process on a store may tick: each slot is claimed once."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable

import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.base.text import dollars
from consensus.engine import Engine, new_id
from consensus.groups.group import Group
from consensus.records.record import Record
from consensus.report import sending
from consensus.store.named import NamedItems
from consensus.store.spending import MONTH_S
from consensus.store.tables import scores
from consensus.tasks.task import Plan, Task

_CHARTED = 40
_TICK_S = 1.0
_logger = logging.getLogger(__name__)


class Point(Data):
    run: str
    at: float
    verdict: str | None
    options: list[str] | None
    answer: str | float | None
    votes: dict[str, int]


class TaskView(Task):
    has_webhook: bool
    run_usd: float | None  # the estimate for one run
    spent_usd: float
    points: list[Point]


class Scheduler:
    def __init__(self, engine: Engine, clock: Callable[[], float] = time.time) -> None:
        self._engine, self._clock, self._leases = engine, clock, engine.process.tasks
        self.stored = NamedItems(engine.database, "task", Task)

    def save(self, plan: Plan) -> None:
        now = self._clock()

        def edited(task: Task) -> Task:
            task.edit(plan, now)
            return task

        if plan.webhook:
            sending.check_address(plan.webhook)
        self._check(plan, self.stored.find(plan.name))
        new = Task(plan=plan, series=f"task:{new_id()}", next_at=plan.due_after(now))
        if not self.stored.add(plan.name, new):
            self.stored.change(plan.name, edited)

    def _check(self, plan: Plan, task: Task | None) -> None:
        """A task that has lost its pack can still be paused and edited, but not set going."""
        if task and task.plan.council == plan.council and (lost := self._lost(plan)):
            if task.plan.paused and not plan.paused:
                raise Refusal(lost, 409)
            return
        draft = self._engine.draft(plan.ask)
        if draft.refusal and not plan.paused:
            raise draft.refusal
        if draft.brief.council.blind and not plan.paused:
            raise Refusal("A blind pick needs you there. Choose a council with another judge.")

    def _lost(self, plan: Plan) -> str | None:
        """Says so, if its council or one of that council's members is gone."""
        library = self._engine.library
        if plan.council.casefold() not in (pack.name.casefold() for pack in library.councils()):
            return f"Its pack “{plan.council}” was deleted. Edit the task, and choose another."
        try:
            for seat in library.council(plan.council).seats or ():
                library.dressed(seat)
        except Refusal as refusal:
            return f"Its pack “{plan.council}” can't be seated. {refusal.message}"
        return None

    def views(self) -> list[TaskView]:
        return [self._view(task) for task in self.stored.all()]

    def _view(self, task: Task) -> TaskView:
        problems = self._lost(task.plan) or task.problem, task.unposted
        shown = {
            "plan": task.plan.model_copy(update={"webhook": None}),  # its address is a secret
            "problem": " ".join(filter(None, problems)) or None,
        }
        return TaskView(
            **dict(task) | shown,
            has_webhook=bool(task.plan.webhook),
            run_usd=self._estimate(task.plan),
            spent_usd=self._group(task).spent_usd,
            points=self._points(task),
        )

    def start(self) -> None:
        def keep_time() -> None:
            while not self._engine.process.closing:
                try:
                    self.tick()
                except Exception:  # one bad moment must not end every schedule
                    _logger.exception("The tasks could not be looked at")
                time.sleep(_TICK_S)

        threading.Thread(target=keep_time, name="tasks", daemon=True).start()

    def tick(self) -> None:
        for task in self.stored.all():
            try:
                if task.pending:
                    self._look_at(task)
                if task.next_at and task.next_at <= self._clock():
                    self._fire(task, new_id(), on_schedule=True)
            except Refusal as refusal:  # the run or the task has kept its cause, if it could
                _logger.warning("Task %r: %s", task.plan.name, refusal.message)

    def run_now(self, name: str, key: str | None = None) -> str:
        """A press that is sent again under the same key gives the run that it started."""
        if (task := self.stored.get(name)).pending:
            self._look_at(task)
        press = f"{task.series} {key or new_id()}"
        run_id = hashlib.sha256(press.encode()).hexdigest()[:12]
        if self._engine.store.created_at(run_id):
            return run_id
        self._fire(task, run_id, on_schedule=False)
        task = self.stored.get(name)
        if run_id not in (task.pending, task.last_run):
            raise Refusal("This task's last run is still going. Wait for it, or stop it.", 409)
        return run_id

    def _fire(self, task: Task, run_id: str, *, on_schedule: bool) -> None:
        """Under the task's lease, so that a pending run is either stored or was never started."""
        with self._leases.holding(task.series):
            if claimed := self._claim(task, run_id, on_schedule=on_schedule):
                self._start(claimed, run_id)

    def _claim(self, seen: Task, run_id: str, *, on_schedule: bool) -> Task | None:
        """An earlier run may have been resumed, and what it costs is not known until it ends."""
        now, busy = self._clock(), bool(self._group(seen).under_way())

        def claimed(task: Task) -> Task | None:
            if on_schedule:
                if not (slots := task.take_slots(now)):
                    return None
                task.missed += slots if busy or task.pending else slots - 1
            elif task.pending:
                return None
            if not (busy or task.pending):
                task.pending, task.problem = run_id, None
            return task

        if self._engine.store.created_at(run_id):  # the same press, sent twice at once
            return None
        task = self.stored.change(seen.plan.name, claimed)
        return task if task and task.pending == run_id else None

    def _start(self, task: Task, run_id: str) -> None:
        try:
            share_usd = self._share(task)
            self._group(task).start(self._engine.draft(task.plan.ask), share_usd, run_id)
        except Refusal as refusal:
            # A lost pack is shown for just as long as it is lost.
            problem = None if self._lost(task.plan) else refusal.message
            self._note(task.plan.name, pending=None, problem=problem)
            raise

    def _group(self, task: Task) -> Group:
        return Group(self._engine, task.series, task.plan.monthly_usd, time.time() - MONTH_S)

    def _share(self, task: Task) -> float:
        """Its run gets no more than is left of the task's own limit."""
        if lost := self._lost(task.plan):
            raise Refusal(lost, 409)
        group = self._group(task)
        if (needed := self._estimate(task.plan) or 0) > (left := group.left_usd):
            raise Refusal(
                f"A run is estimated at {dollars(needed)}, and {dollars(group.spent_usd)} of this "
                f"task's {dollars(group.budget_usd)} for 30 days is spent. Raise that, or wait."
            )
        return min(task.plan.budget_usd, left)

    def _estimate(self, plan: Plan) -> float | None:
        try:
            estimate = self._engine.draft(plan.ask).brief.estimate
        except Refusal:  # starting it says why
            return None
        return estimate.cost_usd if estimate else None

    def _look_at(self, task: Task) -> None:
        run_id = task.pending or ""
        if not self._engine.store.created_at(run_id):
            self._forget_if_lost(task, run_id)
            return
        if self._engine.is_going(run_id):
            return
        record = self._engine.record(run_id)

        def settled(task: Task) -> Task | None:
            if task.pending != run_id:
                return None
            task.settle(record)
            return task

        done = self.stored.change(task.plan.name, settled)
        if done and done.plan.webhook:
            self._tell(done.plan.webhook, done, record)

    def _tell(self, address: str, task: Task, record: Record) -> None:
        settings, name = self._engine.settings(), task.plan.name
        change = task.change if task.change and task.change.run == record.id else None
        what, why = "report" if task.plan.sends == "reports" else "change", None
        try:
            if what == "report":
                sending.send_run(settings, address, record)
            elif change:
                sending.send(settings, address, name, change.in_words(name))
            else:
                return
        except Refusal as refusal:
            why = f"The last {what} was not posted. {refusal.message}"
        self._note(name, unposted=why)

    def _forget_if_lost(self, seen: Task, run_id: str) -> None:
        """Its process died before storing it, or the user has deleted it."""

        def forgotten(task: Task) -> Task | None:
            return task.model_copy(update={"pending": None}) if task.pending == run_id else None

        with self._leases.holding(seen.series):
            if not self._engine.store.created_at(run_id):
                self.stored.change(seen.plan.name, forgotten)

    def _note(self, name: str, **fields: object) -> None:
        self.stored.change(name, lambda task: task.model_copy(update=fields))

    def _points(self, task: Task) -> list[Point]:
        rows = self._engine.listing.history(series=task.series, limit=_CHARTED)
        points = {
            row.id: Point(
                run=row.id,
                at=row.created_at,
                verdict=row.verdict,
                options=row.options,
                answer=row.answer,
                votes={},
            )
            for row in reversed(rows)
        }
        cast = sa.select(scores.c.run_id, scores.c.vote, sa.func.count().label("seats"))
        cast = cast.where(scores.c.run_id.in_(points), scores.c.vote.is_not(None))
        for row in self._engine.database.rows(cast.group_by("run_id", "vote")):
            points[row.run_id].votes[row.vote] = row.seats
        return list(points.values())
