"""Learned thrift for one table: what its random rows have shown, and how its audit stands."""

import math
from collections import Counter, deque
from collections.abc import Iterable

from consensus.base.schema import Data
from consensus.base.text import counted
from consensus.batches.batch import Batch
from consensus.counting import shortcut
from consensus.counting.intervals import wilson
from consensus.counting.shortcut import Lesson, Shortcut
from consensus.counting.thrift import unknown_as_dearest
from consensus.forms import NUMBER

LESSONS = ("sampled", "confirmed", "refuted")  # how the random rows are settled
_AUDIT_EVERY = 33
_FEWEST_LESSONS, _MISTAKES_TO_SHOW = 100, 1.5
_MOST_LESSONS = 20  # times the first ones
_LEARNS_AGAIN_AT = 1.25  # times the rows that it last learned from
_BY_CHANCE = 0.05


class Audit(Data):
    learned: int  # the rows that the shortcut settled
    rows: int  # counted out at random, to test it
    wrong: int  # of those, where it would have given another answer
    falls_short: bool
    sentence: str


class Learner:
    def __init__(self, batch: Batch, lessons: Iterable[Lesson], settled: Counter[str]) -> None:
        """`settled` counts the rows that have ended, by how they were."""
        self._batch, self._first = batch, first_lessons(batch)
        self._lessons = deque(lessons, _MOST_LESSONS * self._first)
        self._prices = unknown_as_dearest({s: usd or None for s, usd in batch.seat_usd.items()})
        self._settled, self._seen, self._learned_at = settled, len(self._lessons), 0
        self._rule = Shortcut()
        self.has_fallen_short = batch.has_fallen_short or _falls_short(batch, settled)

    def shortcut(self, place: int) -> Shortcut:
        """For the row that has this place in the random order."""
        if self.has_fallen_short:
            return Shortcut()
        if self._seen >= max(self._first, _LEARNS_AGAIN_AT * self._learned_at):
            self._rule = shortcut.learned(self._lessons, self._prices, self._batch.sure or 1)
            self._learned_at = self._seen
        if self._learned_at and place % _AUDIT_EVERY:
            return self._rule
        rest = {s: 0.0 for s in shortcut.cheap_seats(self._prices) if s not in self._rule.weights}
        return Shortcut(weights=self._rule.weights | rest, margin=self._rule.margin, audited=True)

    def note(self, settling: str, lesson: Lesson) -> None:
        self._settled[settling] += 1
        if settling in LESSONS:
            self._lessons.append(lesson)
            self._seen += 1
            self.has_fallen_short |= _falls_short(self._batch, self._settled)


def first_lessons(batch: Batch) -> int:
    return max(_FEWEST_LESSONS, round(_MISTAKES_TO_SHOW / (1 - (batch.sure or 0))))


def obstacle(batch: Batch) -> str | None:
    """Why nothing is learned for it."""
    if batch.council.form == NUMBER:
        return "A few seats can't tell the whole council's number"
    if batch.council.rounds > 1:
        return "An argument needs every seat's reasons"
    if batch.rows < (least := 2 * first_lessons(batch)):
        return f"A table of fewer than {least:,} rows is too small to gain from learning"
    return None


def audit_of(batch: Batch, settled: Counter[str]) -> Audit | None:
    if batch.sure is None:
        return None
    wrong, learned = settled["refuted"], settled["learned"]
    rows, goal = wrong + settled["confirmed"], f"{100 * batch.sure:g}%"
    falls_short = batch.has_fallen_short or _falls_short(batch, settled)
    if why := obstacle(batch):
        sentence = f"{why}, so exact thrift is used. It changes no answer."
    elif falls_short:
        sentence = (
            f"The audit fell short of {goal}: the shortcut would have been wrong on {wrong:,} of "
            f"{counted(rows, 'random row')}. So it is dropped, and every row gets as many seats as "
            "make its verdict certain."
        )
    elif rows or learned:
        low, high = wilson(rows - wrong, rows)
        sentence = (
            f"Learned thrift settled {counted(learned, 'row')}, aiming at the whole council's "
            f"answer on {goal} of all. In a random audit it held on {rows - wrong:,} of "
            f"{counted(rows, 'row')} (95% interval: {low:.1%} to {high:.1%})."
        )
    elif settled["count"] and settled["sampled"] >= first_lessons(batch):
        sentence = f"The cheap seats can't be {goal} sure of these rows, so exact thrift is used."
    else:
        sentence = (
            f"Learned thrift first counts out {first_lessons(batch):,} random rows, to learn when "
            f"the cheap seats are enough for the whole council's answer on {goal} of the rows."
        )
    return Audit(
        learned=learned, rows=rows, wrong=wrong, falls_short=falls_short, sentence=sentence
    )


def _falls_short(batch: Batch, settled: Counter[str]) -> bool:
    """Whether there are more mistakes than a shortcut that met its goal would make by chance."""
    wrong = settled["refuted"]
    expected = (wrong + settled["confirmed"]) * (1 - (batch.sure or 0))
    if wrong < max(2, expected):
        return False
    logs = (k * math.log(expected) - expected - math.lgamma(k + 1) for k in range(wrong))
    return 1 - sum(map(math.exp, logs)) < _BY_CHANCE
