"""The rows of a table that have ended, as the store sums them up."""

import json
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from consensus.batches.batch import Batch, Batches, row_of
from consensus.counting.blocs import Range
from consensus.forms.claim.count import SIDES
from consensus.forms.form import Answer
from consensus.runs.marks import Truth
from consensus.store.tables import runs

_COLUMNS = runs.c["verdict", "answer", "range", "share", "settled", "truth", "reviewed", "votes"]


class Voted(NamedTuple):
    verdict: str
    answer: Answer
    range: Range | None
    share: float | None
    settled: str
    truth: Answer
    reviewed: Answer
    votes: tuple[
        str | None, ...
    ]  # each seat's first. None if it failed, abstained or was not asked

    @property
    def known(self) -> Answer:
        """A person's answer corrects the file's."""
        return self.truth if self.reviewed is None else self.reviewed


def voted_rows(batches: Batches, batch: Batch, *only: sa.ColumnElement[bool]) -> dict[int, Voted]:
    engine = batches.engine
    ended = (runs.c.series == batch.series) & (runs.c.status == "finished")
    query = sa.select(runs.c.id, *_COLUMNS).where(ended, *only)
    found = engine.database.rows(query)
    if unsummed := [run.id for run in found if run.votes is None]:
        for run_id in unsummed:
            engine.store.summarize(engine.state(run_id))
        found = engine.database.rows(query)
    parsed = cache(lambda votes: tuple(json.loads(votes)))  # most rows are voted on alike
    return {
        row_of(run_id): Voted(
            verdict,
            answer,
            span,
            share,
            settled,
            as_answer(truth),
            as_answer(reviewed),
            parsed(votes),
        )
        for run_id, verdict, answer, span, share, settled, truth, reviewed, votes in found
    }


def as_answer(truth: Truth | None) -> Answer:
    return SIDES[truth] if isinstance(truth, bool) else truth
