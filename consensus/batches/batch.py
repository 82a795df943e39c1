"""A batch: its file, its seats and how far it has got. Each row is a run with a known id."""

import time
from contextlib import suppress
from typing import Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from consensus.batches import identity
from consensus.council import Ask, Council, Name, Options
from consensus.engine import Engine
from consensus.estimate import scaled
from consensus.refusal import Refusal, refusing_invalid
from consensus.runs.record import Marks
from consensus.runs.shelf import Shelf
from consensus.runs.tables import runs
from consensus.schema import Data
from consensus.text import counted, dollars
from consensus.uploads.sheets import Sheet, truth_of

AT_ONCE = 8
_TRUTH = ("truth", "ground truth")


class Batch(Data):
    id: str
    asked: str  # a digest of its questions and of what the user chose for them
    name: str
    created_at: float
    council: Council
    rows: int
    truths: int
    row_usd: float  # the estimate for one row, of the seats whose price is known
    estimate: str
    owner: str | None = None  # the process that is working through it
    problem: str | None = None

    @property
    def series(self) -> str:
        return series_of(self.id)

    def run_id(self, row: int) -> str:
        return f"{self.id}-{row + 1}"


class Progress(Batch):
    status: Literal["ready", "running", "paused", "finished"]
    done: int
    verdicts: dict[str, int]
    right: int
    judged: int  # the finished rows that have a truth
    cost_usd: float
    sentence: str


class Batches:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.shelf = Shelf(engine.database, "batch", Batch)
        self.sheets = Shelf(engine.database, "batch file", Sheet)

    def prepare(self, sheet: Sheet, ask: Ask, *, keep: bool = True) -> Batch:
        """Calls nothing. The same questions for the same seats are the same batch, to resume."""
        questions, marks = sheet.questions(), marks_of(sheet)
        usual = sum(len(question.encode()) for question in questions) // len(questions)
        for question in (max(questions, key=len), "x" * usual):
            draft = self.engine.draft(ask.model_copy(update={"question": question}))
            if draft.refusal and draft.refusal.code != "budget":
                raise draft.refusal
        sitting, estimate = draft.brief.council, draft.brief.estimate
        if sitting.mode != "vote" or estimate is None:
            raise Refusal("A batch holds votes. Choose a council in vote mode.")
        seats = [seat.as_named() for seat in sitting.seats]
        council = Council(**sitting.model_dump(include=set(Options.model_fields)), seats=seats)
        asked = identity.of_request(questions, ask)
        batch_id = identity.of_batch(asked, council)
        for earlier in self.shelf.all():  # even if a new key has changed the court meanwhile
            unfinished = earlier.asked == asked and self.progress(earlier).status == "paused"
            if earlier.id == batch_id or unfinished:
                return self._with_edits(earlier, sheet, marks) if keep else earlier
        endpoints = self.engine.settings().endpoints
        local = all(endpoints[seat.route].local for seat in sitting.seats)
        turns = len(questions) if local else -(-len(questions) // AT_ONCE)
        batch = Batch(
            id=batch_id,
            asked=asked,
            name=sheet.name,
            created_at=time.time(),
            council=council,
            rows=len(questions),
            truths=sum(mark.truth is not None for mark in marks),
            row_usd=estimate.cost_usd or 0,
            estimate=scaled(estimate, len(questions), turns, thrift=council.thrift),
        )
        if keep:
            self.sheets.put(batch.id, sheet)
            self.shelf.add(batch.id, batch)
        return batch

    def _with_edits(self, batch: Batch, sheet: Sheet, marks: list[Marks]) -> Batch:
        """The other columns may have been corrected since, which costs no call."""
        for row, (old, new) in enumerate(
            zip(marks_of(self.sheets.get(batch.id)), marks, strict=True)
        ):
            if old != new:
                with suppress(Refusal):  # it has not been asked yet
                    self.engine.mark(batch.run_id(row), new)
        self.sheets.put(batch.id, sheet)
        truths = {"truths": sum(mark.truth is not None for mark in marks)}
        return self.shelf.change(batch.id, lambda now: now.model_copy(update=truths)) or batch

    def progress(self, batch: Batch) -> Progress:
        columns = runs.c.status, runs.c.verdict, runs.c.truth
        query = sa.select(*columns, sa.func.count(), sa.func.sum(runs.c.cost_usd))
        with self.engine.database.reading() as connection:
            query = query.where(runs.c.series == batch.series).group_by(*columns)
            groups = connection.execute(query).all()
        verdicts: dict[str, int] = {}
        right = wrong = judged = 0
        for status, verdict, truth, rows, _ in groups:
            if status == "finished":
                verdicts[verdict] = verdicts.get(verdict, 0) + rows
                judged += rows * (truth is not None)
                right += rows * ((verdict, truth) in (("AGREE", True), ("DISAGREE", False)))
                wrong += rows * ((verdict, truth) in (("AGREE", False), ("DISAGREE", True)))
        done, cost = sum(verdicts.values()), sum(group[4] or 0 for group in groups)
        sentence = f"{done:,} of {counted(batch.rows, 'question')} done, for {dollars(cost)}."
        neither = judged - right - wrong
        sentence += f" {right:,} right, {wrong:,} wrong, {neither:,} undecided." * bool(judged)
        if lost := verdicts.get("NO_QUORUM"):
            sentence += f" {lost:,} had no quorum; resuming asks their failed seats again."
        idle = "finished" if done == batch.rows else "paused" if groups else "ready"
        return Progress(
            **dict(batch),
            status="running" if self.is_running(batch) else idle,
            done=done,
            verdicts=verdicts,
            right=right,
            judged=judged,
            cost_usd=cost,
            sentence=sentence,
        )

    def is_running(self, batch: Batch) -> bool:
        return batch.owner is not None and self.engine.is_at_work(batch.owner)

    def delete(self, batch_id: str) -> None:
        batch = self.shelf.get(batch_id)
        if self.is_running(batch):
            raise Refusal("This batch is still going. Pause it first.", 409)
        with self.engine.database.writing() as connection:
            connection.execute(runs.delete().where(runs.c.series == batch.series))
        self.shelf.delete(batch_id)
        self.sheets.delete(batch_id)


def series_of(batch_id: str) -> str:
    return f"batch:{batch_id}"


def marks_of(sheet: Sheet) -> list[Marks]:
    names: TypeAdapter[str] = TypeAdapter(Name)
    marks = []
    cells = zip(sheet.lines, _truth_column(sheet), sheet.column("tag", "category"), strict=True)
    for line, truth, tag in cells:
        where = f"{sheet.name}, row {line}"
        with refusing_invalid(f"The tag in {where},"):
            name = names.validate_python(" ".join(tag.replace("/", " ").split())) if tag else None
        marks.append(Marks(truth=truth_of(truth, where), tag=name))
    return marks


def _truth_column(sheet: Sheet) -> list[str]:
    """A column with a vaguer name is the truth only if it reads as one."""
    for name in ("label", "answer", "outcome", "expected") * (not sheet.has(*_TRUTH)):
        with suppress(Refusal):
            if {truth_of(cell, "") for cell in sheet.column(name)} - {None}:
                return sheet.column(name)
    return sheet.column(*_TRUTH)
