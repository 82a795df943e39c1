"""One pass through a batch's rows."""

from collections import Counter

from consensus.batches import learning, pace
from consensus.batches.batch import AT_ONCE, Batch, Batches, for_a_row, row_of
from consensus.batches.columns import marks_of
from consensus.batches.learning import Learner
from consensus.batches.voted import voted_rows
from consensus.counting.shortcut import Shortcut
from consensus.groups.group import Standing
from consensus.groups.keeper import Material
from consensus.groups.row import Row
from consensus.groups.sweep import Sweep
from consensus.modes.vote.ballots import voices
from consensus.modes.vote.learned import settling_of, votes_of
from consensus.requests.schema import Ask
from consensus.runs.state import RunState
from consensus.seating.draft import Draft
from consensus.store.leases import Lease
from consensus.store.tables import runs
from consensus.uploads.asking import Questions
from llm_providers.budget import Need

_IF_LEARNED = 24  # rows at once, as each then has few calls out


class BatchSweep(Sweep[Batch]):
    def __init__(self, batches: Batches, lease: Lease) -> None:
        super().__init__(batches, lease)
        batch, sheet = self.item, batches.sheets.get(self.item.id)
        self._batches, self._questions = batches, Questions(sheet)
        self._marks = marks_of(sheet, batch.council)
        documents = (batches.material.find(batch.id) or Material()).documents
        self._asked = Ask(**dict(batch.council), documents=documents)
        self._asked.thrift |= bool(batch.sure)
        self._learns = bool(batch.sure) and not learning.obstacle(batch)
        self._order = batch.shuffled() if self._learns or batch.trial else range(batch.rows)
        self._places = {row: n for n, row in enumerate(self._order)} if self._learns else {}
        self._learner: Learner | None = None
        self._models: list[str] = []
        self.at_once = _IF_LEARNED if self._learns else AT_ONCE

    def run(self) -> str | None:
        problem = super().run()
        if self.due or not (self._learner and self._learner.has_fallen_short):
            return problem
        if self.item.has_fallen_short:
            return problem
        self.item.has_fallen_short = True
        self.report(has_fallen_short=True)
        return super().run()  # for the rows that the shortcut has settled

    def load(self, standing: Standing) -> None:
        batch = self.item
        self._learner = self._recalled() if self._learns else None
        stands = self._learner and not self._learner.has_fallen_short
        learned = {} if stands else voted_rows(self._batches, batch, runs.c.settled == "learned")
        rows = [
            Row(
                run_id,
                "",
                self._marks[row],
                standing.paid.get(run_id),
                standing.missing.get(run_id, ()),
                without_shortcut=not stands,
            )
            for row in self._order[: batch.trial]
            if (run_id := batch.run_id(row)) not in standing.whole or row in learned
        ]
        # These go last, or rows that always fail would stop every pass before the rest.
        self.due += sorted(rows, key=lambda row: row.run_id in standing.without_quorum)
        asked = {seat.partition("#")[0] for row in rows for seat in row.missing or batch.models}
        self._models = [model for model in batch.models if model in asked] * batch.council.rounds

    def request(self, row: Row) -> Ask:
        return for_a_row(self._asked, self._questions, row_of(row.run_id))

    def draft(self, row: Row) -> Draft:
        draft = super().draft(row)
        if self._learner:
            draft.brief.council.shortcut = self._learner.shortcut(self._places[row_of(row.run_id)])
        elif self.item.sure:
            draft.brief.council.shortcut = Shortcut()
        return draft

    def estimate(self, row: Row) -> float:
        """Of what the row still lacks."""
        usual = self.item.row_usd
        share = sum(map(self.item.usd_of, row.missing)) / usual if row.missing and usual else 1
        return share * super().estimate(row)

    def need(self, row: Row) -> Need | None:
        """None while it waits to see what the first row costs."""
        shares, estimate, due = self.shares, self.estimate(row), len(self.due)
        under_way = self.open.values()
        if shares.wants_a_trial(estimate, due) and not any(other.is_idle for other in under_way):
            return None if under_way else shares.for_a_trial(estimate)
        return shares.for_a_row(estimate, due, [other.grant_usd for other in under_way])

    def learn_from(self, row: Row, state: RunState) -> None:
        if self._learner and state.status == "finished" and state.tally:
            seats, answer = voices(state, 1), state.tally.answer
            self._learner.note(settling_of(state.brief, seats, answer), (votes_of(seats), answer))

    def seconds_left(self) -> float | None:
        return pace.seconds_left(
            self.engine.settings(),
            [] if self._asked.thrift else self._models,  # thrift may not ask the slow ones
            began_at=self.began_at,
            ended=self.ended if self.ended >= AT_ONCE else 0,  # the first rows end together
            left=len(self.due) + len(self.open),
        )

    def _recalled(self) -> Learner:
        """What it has learned is in its rows, so a crash loses none of it."""
        rows = voted_rows(self._batches, self.item, runs.c.settled.in_(learning.LESSONS))
        lessons = (
            (dict(zip(self.item.seat_usd, rows[row].votes, strict=True)), rows[row].answer)
            for row in self._order
            if row in rows
        )
        return Learner(self.item, lessons, Counter(row.settled for row in rows.values()))
