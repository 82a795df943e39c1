"""A batch's results: the user's columns, then the verdict and each seat's vote."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from consensus.base.spreadsheet import csv_lines
from consensus.batches.batch import Batch, Batches
from consensus.groups.gaps import missing_seats
from consensus.store.tables import runs, scores
from consensus.uploads.headings import as_text

_AT_A_TIME = 500


def as_csv(batches: Batches, batch: Batch) -> Iterator[str]:
    return csv_lines(map(as_text, row) for row in _table(batches, batch))


def as_json_lines(batches: Batches, batch: Batch) -> Iterator[str]:
    rows = _table(batches, batch)
    header = next(rows)
    return (json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def _table(batches: Batches, batch: Batch) -> Iterator[list[Any]]:
    sheet = batches.sheets.get(batch.id)
    seats = _distinct(batch.models)
    database, leanings = batches.engine.database, batch.form.leanings
    missing = missing_seats(database, batch.series, batch.council.rounds)
    added = ["verdict", "cost_usd", "run", *seats, "split", "failed_seats", "answer"]
    yield _distinct([*sheet.columns, *added])
    for start in range(0, batch.rows, _AT_A_TIME):
        ids = [batch.run_id(row) for row in range(start, min(batch.rows, start + _AT_A_TIME))]
        summaries = sa.select(*runs.c["id", "verdict", "answer", "split", "status", "cost_usd"])
        ballots = sa.select(scores.c.run_id, scores.c.seat, scores.c.vote, scores.c.status)
        held = {run.id: run for run in database.rows(summaries.where(runs.c.id.in_(ids)))}
        cast = database.rows(ballots.where(scores.c.run_id.in_(ids)))
        votes = {(row.run_id, row.seat): row.vote or row.status for row in cast}
        for cells, run_id in zip(sheet.rows[start : start + _AT_A_TIME], ids, strict=True):
            run = held.get(run_id)
            ours = [run.verdict or run.status, run.cost_usd, run_id] if run else [None] * 3
            split = run.split if run and leanings.get(run.verdict) == 0 else None
            failed = ", ".join(missing.get(run_id, ())) or None
            yield [
                *cells,
                *ours,
                *(votes.get((run_id, seat)) for seat in seats),
                split,
                failed,
                run and run.answer,
            ]


def _distinct(names: list[str]) -> list[str]:
    """Numbered as seats are, so that no column of ours replaces one of the user's."""
    return [
        f"{name}#{earlier + 1}" if (earlier := names[:index].count(name)) else name
        for index, name in enumerate(names)
    ]
