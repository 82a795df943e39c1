"""A table's rows as a person goes through them, and the answers that they give."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from consensus.base.options import Described
from consensus.base.refusal import Refusal
from consensus.base.schema import Data, Schema
from consensus.batches.batch import Batch, Batches
from consensus.batches.jury import Earned, Jury, doubt_in, jury_of
from consensus.batches.quality import is_right
from consensus.batches.voted import voted_rows
from consensus.forms.form import Answer
from consensus.runs.marks import Marks, Truth
from consensus.runs.outline import Outline
from consensus.runs.result import Reason
from consensus.store.tables import runs
from consensus.uploads.asking import Questions

# Every row; the doubtful and the random ones that await a person; those that the truth refutes.
View = Literal["all", "doubtful", "random", "wrong"]
_MOST_WEIGHED = 2000  # a longer list does not wait for the earned weights and their doubts


class Paging(Data):
    view: View = "all"
    offset: NonNegativeInt = 0
    limit: int = Field(default=50, ge=1, le=200)


class TableRow(Data):
    row: int  # from 1
    question: str
    cells: list[str]  # those that a template takes in
    options: list[Described]
    run: str | None = None
    verdict: str | None = None
    answer: Answer = None
    share: float | None = None
    is_learned: bool = False
    because: Reason | None = None
    against: Reason | None = None
    review: str | None = None
    truth: Answer = None
    reviewed_answer: Answer = None


class TableRows(Data):
    total: int
    rows: list[TableRow]


class Review(Schema):
    answer: Truth | None  # null takes it back
    random: bool = False  # it came up in the spot check


def rows_of(batches: Batches, batch: Batch, paging: Paging) -> TableRows:
    questions = Questions(batches.sheets.get(batch.id))
    is_a_list = paging.view == "all"
    jury = None if is_a_list and batch.rows > _MOST_WEIGHED else jury_of(batches, batch)
    tried = sorted(batch.shuffled()[: batch.trial]) if batch.trial else range(batch.rows)
    chosen = _chosen(jury, questions, paging.view) if jury and not is_a_list else tried
    page = chosen[paging.offset : paging.offset + paging.limit]
    ids = list(map(batch.run_id, page))
    ended = voted_rows(batches, batch, runs.c.id.in_(ids))
    outlines = {run.id: run.outline for run in batches.engine.listing.outlined(ids)}
    rows = []
    for row, run_id in zip(page, ids, strict=True):
        found = TableRow(
            row=row + 1,
            question=questions.question(row),
            cells=questions.cells(row),
            options=questions.options(row),
        )
        if voted := ended.get(row):
            outline = Outline.model_validate_json(outlines.get(run_id) or "{}")
            earned = jury.earned(row) if jury else Earned()
            found.run, found.verdict, found.answer = run_id, voted.verdict, voted.answer
            found.share, found.is_learned = voted.share, voted.settled == "learned"
            found.because, found.against = outline.because, outline.against
            found.truth, found.reviewed_answer = voted.truth, voted.reviewed
            found.review = doubt_in(voted, earned, questions.empty_columns(row))
        rows.append(found)
    return TableRows(total=len(chosen), rows=rows)


def settle(batches: Batches, batch: Batch, row: int, review: Review) -> None:
    """`row` counts from 1. The jury's answer stays as it is."""
    if not (0 < row <= batch.rows and batches.engine.store.created_at(batch.run_id(row - 1))):
        raise Refusal(f"Row {row} of this table has not been asked.", 404)
    leaning = batch.form.leanings.get(str(review.answer))
    answer = leaning > 0 if leaning else review.answer
    batches.engine.mark(batch.run_id(row - 1), Marks(reviewed=answer))
    if review.random and (place := batch.shuffled().index(row - 1) + 1) > batch.spot_checked:
        batches.stored.change(batch.id, lambda now: now.model_copy(update={"spot_checked": place}))


def _chosen(jury: Jury, questions: Questions, view: View) -> list[int]:
    rows = jury.rows
    if view == "random":
        return [row for row in jury.decided if rows[row].known is None]
    waiting = [row for row in jury.by_doubt if rows[row].reviewed is None]
    if view == "wrong":  # where the jury is surest, the file is likeliest to be at fault
        return [r for r in reversed(waiting) if rows[r].truth is not None and not is_right(rows[r])]
    return [r for r in waiting if doubt_in(rows[r], jury.earned(r), questions.empty_columns(r))]
