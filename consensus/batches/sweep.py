"""One pass through a batch's rows."""

from consensus.batches import pace
from consensus.batches.batch import AT_ONCE, Batch, Batches
from consensus.batches.columns import marks_of
from consensus.groups.group import Standing
from consensus.groups.row import Row
from consensus.groups.sweep import Sweep
from consensus.records.record import Record
from consensus.requests.schema import Ask
from consensus.store.leases import Lease
from llm_providers.budget import Need


class BatchSweep(Sweep[Batch]):
    at_once = AT_ONCE

    def __init__(self, batches: Batches, lease: Lease) -> None:
        super().__init__(batches, lease)
        self._sheet = batches.sheets.get(self.item.id)
        self._models: list[str] = []

    def load(self, standing: Standing) -> None:
        batch, sheet = self.item, self._sheet
        rows = [
            Row(
                run_id, question, marks, standing.paid.get(run_id), standing.missing.get(run_id, [])
            )
            for index, (question, marks) in enumerate(
                zip(sheet.questions(), marks_of(sheet, batch.council), strict=True)
            )
            if (run_id := batch.run_id(index)) not in standing.whole
        ]
        # These go last, or rows that always fail would stop every pass before the rest.
        self.due += sorted(rows, key=lambda row: row.run_id in standing.without_quorum)
        asked = {seat.partition("#")[0] for row in rows for seat in row.missing or batch.models}
        self._models = [model for model in batch.models if model in asked] * batch.council.rounds

    def request(self, row: Row) -> Ask:
        return Ask(**dict(self.item.council), question=row.question)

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

    def learn_from(self, row: Row, record: Record) -> None:
        pass

    def seconds_left(self) -> float | None:
        return pace.seconds_left(
            self.engine.settings(),
            [] if self.item.council.thrift else self._models,  # thrift may not ask the slow ones
            began_at=self.began_at,
            ended=self.ended if self.ended >= AT_ONCE else 0,  # the first rows end together
            left=len(self.due) + len(self.open),
        )
