"""A batch's results: the user's columns, then the verdict, each seat's vote and the doubts."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import batched, chain
from typing import Any, Literal

import sqlalchemy as sa

from consensus.base.spreadsheet import LONGEST_CELL, Cell, check_cell, csv_lines, workbook
from consensus.base.text import printable
from consensus.batches.batch import Batch, Batches
from consensus.batches.jury import Jury, doubt_in, jury_of
from consensus.groups.gaps import missing_seats
from consensus.runs.outline import Outline
from consensus.store.tables import runs, scores
from consensus.uploads.asking import Questions
from consensus.uploads.headings import as_text
from consensus.uploads.sheets import Sheet

Format = Literal["csv", "jsonl", "xlsx"]
_AT_A_TIME = 500
_AFTER_THE_SEATS = (
    *("split", "failed_seats", "answer", "share", "because", "settled", "earned_answer"),
    *("probability", "review", "reviewed_answer", "final_answer"),
)


def written(batches: Batches, batch: Batch, format_: Format) -> Iterator[bytes]:
    sheet = batches.sheets.get(batch.id)
    header = _distinct(
        [*sheet.columns, "verdict", "cost_usd", "run", *_distinct(batch.models), *_AFTER_THE_SEATS]
    )
    rows = _rows(batches, batch, sheet)
    if format_ == "xlsx":
        typed = ([_typed(c, place in sheet.dated) for place, c in enumerate(row)] for row in rows)
        return iter([workbook(chain([header], typed))])
    if format_ == "csv":
        lines = csv_lines(map(as_text, row) for row in chain([header], rows))
    else:
        lines = (json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)
    return (line.encode(errors="replace") for line in lines)


def check_fits(sheet: Sheet, format_: str) -> None:
    """So that it is known before anything is paid."""
    for line, cells in zip(sheet.lines, sheet.rows, strict=True) if format_ == "xlsx" else ():
        check_cell(max(map(as_text, cells), key=len), line)


def _rows(batches: Batches, batch: Batch, sheet: Sheet) -> Iterator[list[Any]]:
    database, seats = batches.engine.database, _distinct(batch.models)
    missing = missing_seats(database, batch.series, batch.council.rounds)
    jury, questions = jury_of(batches, batch), Questions(sheet)
    summaries = sa.select(
        *runs.c["id", "verdict", "answer", "split", "status", "cost_usd", "outline"]
    )
    ballots = sa.select(scores.c.run_id, scores.c.seat, scores.c.vote, scores.c.status)
    for rows in batched(range(batch.rows), _AT_A_TIME, strict=False):
        ids = list(map(batch.run_id, rows))
        held = {run.id: run for run in database.rows(summaries.where(runs.c.id.in_(ids)))}
        cast = database.rows(ballots.where(scores.c.run_id.in_(ids)))
        votes = {(run_id, seat): vote or status for run_id, seat, vote, status in cast}
        for row, run_id in zip(rows, ids, strict=True):
            run = held.get(run_id)
            added = {"failed_seats": ", ".join(missing.get(run_id, ())) or None}
            if run:
                added |= _findings(jury, row, run, questions.empty_columns(row))
            yield [
                *sheet.rows[row],
                *([run.verdict or run.status, run.cost_usd, run_id] if run else [None] * 3),
                *(votes.get((run_id, seat)) for seat in seats),
                *map(added.get, _AFTER_THE_SEATS),
            ]


def _findings(jury: Jury, row: int, run: Any, empty_columns: list[str]) -> dict[str, Any]:
    is_partial = jury.batch.form.leanings.get(run.verdict) == 0
    found = {"split": run.split if is_partial else None, "answer": run.answer}
    if (voted := jury.rows.get(row)) is None:
        return found
    because, earned = Outline.model_validate_json(run.outline or "{}").because, jury.earned(row)
    return found | {
        "share": voted.share and round(voted.share, 4),
        "because": because and printable(because.text)[:LONGEST_CELL],
        "settled": "learned" if voted.settled == "learned" else "count",
        "earned_answer": earned.answer,
        "probability": earned.probability,
        "review": doubt_in(voted, earned, empty_columns),
        "reviewed_answer": voted.reviewed,
        "final_answer": run.answer if voted.reviewed is None else voted.reviewed,
    }


def _typed(cell: Any, is_dated: bool) -> Cell:
    if is_dated and isinstance(cell, str):
        with suppress(ValueError):
            moment = (datetime if " " in cell else date).fromisoformat(cell)
            return moment if str(moment) == cell and "+" not in cell else cell
    return cell if isinstance(cell, int | float | None) else as_text(cell)


def _distinct(names: list[str]) -> list[str]:
    """Numbered as seats are, so that no column of ours replaces one of the user's."""
    seen = Counter[str]()
    found = []
    for name in names:
        seen[name] += 1
        found.append(f"{name}#{seen[name]}" if seen[name] > 1 else name)
    return found
