"""A table's votes taken together: the answers that weights earn, and which rows are in doubt."""

from collections import Counter
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import sqlalchemy as sa

from consensus.base.options import names_of
from consensus.base.text import listed
from consensus.batches.batch import Batch, Batches
from consensus.batches.voted import Voted, voted_rows
from consensus.counting.blocs import NO_QUORUM
from consensus.counting.learning import FOLDS
from consensus.counting.logit import FEWEST_OUTCOMES, Cast
from consensus.engine import Engine
from consensus.fame import answers
from consensus.forms import NUMBER
from consensus.forms.choice.earned import Question
from consensus.store.tables import runs

_DIVIDED_BELOW = 0.8
_IF_EARNED_DIFFERS = 0.2  # a row then ranks as if its share were this much lower
_MOST_LESSONS = 2000
_FULL = 0.95  # of the rows. A truth column with more gaps may have been filled in selectively


class Earned(NamedTuple):
    answer: str | None = None
    probability: float | None = None  # of that answer. Agreement alone gives none


class Jury:
    def __init__(self, batch: Batch, rows: dict[int, Voted]) -> None:
        self.batch, self.rows = batch, rows

    @cached_property
    def _order(self) -> list[int]:
        return self.batch.shuffled()

    @cached_property
    def decided(self) -> list[int]:
        """The rows that have a verdict, in the batch's random order."""
        rows = self.rows
        return [r for r in self._order if r in rows and rows[r].verdict != NO_QUORUM]

    @cached_property
    def has_full_truths(self) -> bool:
        with_one = sum(self.rows[row].truth is not None for row in self.decided)
        return with_one >= max(1, _FULL * len(self.decided))

    @cached_property
    def sample(self) -> list[int]:
        """The rows on which accuracy may be measured. No doubt has had a part in choosing them."""
        if self.has_full_truths:
            return [row for row in self.decided if self.rows[row].truth is not None]
        reached = set(self._order[: self.batch.spot_checked])
        return list(
            takewhile(lambda r: r in reached and self.rows[r].known is not None, self.decided)
        )

    @cached_property
    def by_doubt(self) -> list[int]:
        def sureness(row: int) -> float:
            voted, earned = self.rows[row], self.earned(row).answer
            return (voted.share or 0) - _IF_EARNED_DIFFERS * (earned not in (None, voted.answer))

        unvoted = [row for row, voted in self.rows.items() if voted.verdict == NO_QUORUM]
        return sorted(unvoted) + sorted(self.decided, key=sureness)

    def earned(self, row: int) -> Earned:
        return self._earned.get(row, Earned())

    @cached_property
    def _earned(self) -> dict[int, Earned]:
        """A row's own truth is never among those from which its answer is learned."""
        if self.batch.council.form == NUMBER or not self.decided:
            return {}
        rows = self.rows
        known = [row for row in self.decided if rows[row].known is not None]
        if len(known) < FEWEST_OUTCOMES:
            times = Counter(rows[row].votes for row in self.decided)
            found = answers.by_agreement(
                list(map(self._question, times)), list(times.values()), self._lessons(known)
            )
            alike = dict(zip(times, map(Earned, found), strict=True))
            return {row: alike[rows[row].votes] for row in self.decided}
        known.sort(key=lambda row: rows[row].reviewed is None)
        folds = {row: place % FOLDS for place, row in enumerate(known[:_MOST_LESSONS])}
        earned: dict[int, Earned] = {}
        for fold in (*range(FOLDS), None):
            if due := [row for row in self.decided if folds.get(row) == fold]:
                earned |= self._learned([row for row in folds if folds[row] != fold], due)
        return earned

    def _learned(self, known: list[int], due: list[int]) -> dict[int, Earned]:
        ballots = list({self.rows[row].votes for row in due})
        found = answers.by_outcomes(self._lessons(known), list(map(self._question, ballots)))
        alike = {
            votes: Earned(best := max(chances, key=chances.__getitem__), round(chances[best], 4))
            for votes, chances in zip(ballots, found, strict=True)
        }
        return {row: alike[self.rows[row].votes] for row in due}

    def _lessons(self, known: list[int]) -> answers.Known:
        return [(self._question(self.rows[row].votes), str(self.rows[row].known)) for row in known]

    def _question(self, votes: tuple[str | None, ...]) -> Question:
        casts = [Cast(str(seat), vote, None) for seat, vote in enumerate(votes) if vote]
        return Question(names_of(self.batch.council.options), casts)


def jury_of(batches: Batches, batch: Batch) -> Jury:
    """Kept until a row ends or is marked."""
    totals = sa.select(sa.func.count(runs.c.settled), sa.func.max(runs.c.marked_at))
    (version,) = batches.engine.database.rows(totals.where(runs.c.series == batch.series))
    return _jury(batches.engine, batch.id, (*version, batch.spot_checked))


@lru_cache(maxsize=2)
def _jury(engine: Engine, batch_id: str, _version: object) -> Jury:
    batch = (batches := Batches(engine)).stored.get(batch_id)
    return Jury(batch, voted_rows(batches, batch))


def doubt_in(voted: Voted, earned: Earned, empty_columns: list[str]) -> str | None:
    """Why a row needs a person."""
    found = []
    if voted.verdict == NO_QUORUM:
        found.append("Too few seats voted.")
    elif voted.share is None:
        found.append("The seats are tied.")
    elif voted.share < _DIVIDED_BELOW:
        found.append(f"The seats are divided: {voted.share:.0%} of the weight backs the answer.")
    if voted.answer is not None and earned.answer not in (None, voted.answer):
        found.append(f"Weighted by how reliable each seat seems, it would be {earned.answer}.")
    if empty_columns:
        names = listed([f"“{name}”" for name in empty_columns])
        found.append(f"{names} {'are' if len(empty_columns) > 1 else 'is'} empty.")
    return " ".join(found) or None
