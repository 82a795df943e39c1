"""A batch: its file and its seats. Each row is a run with a known id."""

import math
import time
from contextlib import suppress

import sqlalchemy as sa

from consensus.batches import identity, ledger, pace
from consensus.batches.columns import Usage, amended, marks_of, usage_of
from consensus.council import Ask, Council, Options, short_name
from consensus.engine import Engine
from consensus.estimate import price, scaled
from consensus.modes import vote
from consensus.refusal import Refusal
from consensus.runs.record import Marks
from consensus.runs.shelf import Shelf
from consensus.runs.tables import runs
from consensus.schema import Data
from consensus.text import counted, listed
from consensus.uploads.sheets import Sheet

AT_ONCE = 8
LIMITS = {"max_tokens", "timeout_s", "idle_timeout_s"}  # raising one lets a failed seat finish


class Batch(Data):
    id: str
    asked: str  # a digest of its questions and of what the user chose for them
    name: str
    created_at: float
    council: Council
    rows: int
    truths: int
    usage: Usage | None = None
    row_usd: float  # the estimate for one row, of the seats whose price is known
    seat_usd: dict[str, float] = {}  # each seat's part of that
    estimate: str
    owner: str | None = None  # the process that is working through it
    starts: int = 0  # tells a pass from the one before it in the same process
    seconds_left: float | None = None
    problem: str | None = None

    @property
    def series(self) -> str:
        return series_of(self.id)

    @property
    def models(self) -> list[str]:
        return [seat.model or "" for seat in self.council.seats or ()]

    def usd_of(self, seat: str) -> float:
        return self.seat_usd.get(seat, self.row_usd / len(self.models))

    def run_id(self, row: int) -> str:
        return f"{self.id}-{row + 1}"


class Batches:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.shelf = Shelf(engine.database, "batch", Batch)
        self.sheets = Shelf(engine.database, "batch file", Sheet)

    def prepare(self, sheet: Sheet, ask: Ask, *, keep: bool = True) -> Batch:
        """Calls nothing. The same questions for the same seats are the same batch, to resume."""
        batch = self._planned(sheet, ask)
        if earlier := self.shelf.find(batch.id) or self._begun_otherwise(batch):
            return self._amend(earlier, batch, sheet, keep=keep)
        if keep:
            self.sheets.put(batch.id, sheet)
            self.shelf.add(batch.id, batch)
        return batch

    def is_running(self, batch: Batch) -> bool:
        return batch.owner is not None and self.engine.is_at_work(batch.owner)

    def is_ours(self, taken: Batch) -> bool:
        """Whether it has been neither paused nor started again since this process took it."""
        return self._is_still(taken, self.shelf.find(taken.id))

    def report(self, taken: Batch, **fields: object) -> None:
        """Changes the stored batch, if it is still ours."""

        def changed(now: Batch) -> Batch | None:
            return now.model_copy(update=fields) if self._is_still(taken, now) else None

        self.shelf.change(taken.id, changed)

    def rows_under_way(self, batch: Batch) -> list[str]:
        """They may outlast the pass that began them. A dead process's are marked as ended."""
        query = sa.select(runs.c.id).where(
            runs.c.series == batch.series, runs.c.status == "running"
        )
        rows = self.engine.database.rows(query)
        return [row.id for row in rows if self.engine.is_running(row.id)]

    def delete(self, batch_id: str) -> None:
        batch = self.shelf.get(batch_id)
        if self.is_running(batch):
            raise Refusal("This batch is still going. Pause it first.", 409)
        for run_id in self.rows_under_way(batch):
            self.engine.cancel(run_id)
        self.engine.store.delete_series(batch.series)
        self.shelf.delete(batch_id)
        self.sheets.delete(batch_id)

    def _is_still(self, taken: Batch, now: Batch | None) -> bool:
        ours = self.engine.presence.id, taken.starts
        return not self.engine.closing and now is not None and (now.owner, now.starts) == ours

    def _planned(self, sheet: Sheet, ask: Ask) -> Batch:
        questions, settings = sheet.questions(), self.engine.settings()
        usual = sum(len(question.encode()) for question in questions) // len(questions)
        for question in (max(questions, key=len), "x" * usual):
            draft = self.engine.draft(ask.model_copy(update={"question": question}))
            if draft.refusal and draft.refusal.code != "budget":
                raise draft.refusal
        sitting, estimate = draft.brief.council, draft.brief.estimate
        if sitting.mode != "vote" or estimate is None:
            raise Refusal("A batch holds votes. Choose a council in vote mode.")
        stages = vote.plan(draft.brief)
        seats = [seat.as_named() for seat in sitting.seats]
        council = Council(**sitting.model_dump(include=set(Options.model_fields)), seats=seats)
        local = all(settings.endpoints[seat.route].local for seat in sitting.seats)
        turns = len(questions) if local else math.ceil(len(questions) / AT_ONCE)
        models = [seat.model for seat in sitting.seats] * sitting.rounds
        held_back_s = pace.least_seconds(settings, models, len(questions))
        turns = max(turns, 1 + math.ceil(held_back_s / max(1, estimate.seconds)))
        seat_usd = {
            seat.id: sum(
                price(seat, stage, settings, search=sitting.research) or 0 for stage in stages
            )
            for seat in sitting.seats
        }
        asked = identity.of_request(questions, ask)
        return Batch(
            id=identity.of_batch(asked, council),
            asked=asked,
            name=sheet.name,
            created_at=time.time(),
            council=council,
            rows=len(questions),
            truths=_truths(marks_of(sheet)),
            usage=usage_of(sheet),
            row_usd=estimate.cost_usd or 0,
            seat_usd=seat_usd,
            estimate=scaled(estimate, len(questions), turns, thrift=council.thrift),
        )

    def _begun_otherwise(self, planned: Batch) -> Batch | None:
        """A new key or limit has changed the council since. What was paid for is not redone."""
        for earlier in self.shelf.all():
            if earlier.asked != planned.asked:
                continue
            if identity.of_batch(earlier.asked, earlier.council) == planned.id:
                return earlier
            rows = ledger.read(self.engine.database, earlier.series, earlier.council.rounds)
            still_seated = set(earlier.models) <= set(planned.models)
            if rows.begun and (rows.ended < earlier.rows or (rows.missing and still_seated)):
                return earlier
        return None

    def _amend(self, batch: Batch, planned: Batch, given: Sheet, *, keep: bool) -> Batch:
        """The other columns may have been corrected since, which costs no call."""
        stored = self.sheets.get(batch.id)
        sheet = amended(stored, given)
        marks, usage = marks_of(sheet), usage_of(sheet)
        edits = {
            row: {name: value for name, value in new if value != getattr(old, name)}
            for row, (old, new) in enumerate(zip(marks_of(stored), marks, strict=True))
            if old != new
        }
        if corrected := sum("truth" in edit for edit in edits.values()):
            usage.notes.append(f"This file changes the truth of {counted(corrected, 'row')}.")
        if len(sheet.columns) > len(given.columns):
            usage.notes.append("The columns that only an earlier upload had are kept.")
        council = batch.council.model_copy(update=planned.council.model_dump(include=LIMITS))
        changes = {"truths": _truths(marks), "usage": usage}
        if not self.is_running(batch):
            changes["council"] = council
        if identity.of_batch(batch.asked, council) == planned.id:
            changes |= planned.model_dump(include={"row_usd", "seat_usd", "estimate"})
        else:
            names = listed([short_name(model) for model in batch.models])
            usage.notes.append(
                f"It goes on with the council that it began with: {names}. "
                "To ask today's afresh, delete it first."
            )
        if not keep:
            return batch.model_copy(update=changes)
        if edits and self.is_running(batch):
            raise Refusal("These questions are being asked now. Pause that batch first.", 409)
        for row, edit in edits.items():
            with suppress(Refusal):  # it has not been asked yet
                self.engine.mark(batch.run_id(row), Marks(**edit))
        self.sheets.put(batch.id, sheet)
        return self.shelf.change(batch.id, lambda now: now.model_copy(update=changes)) or batch


def series_of(batch_id: str) -> str:
    return f"batch:{batch_id}"


def _truths(marks: list[Marks]) -> int:
    return sum(mark.truth is not None for mark in marks)
