"""A batch: its file and its seats. Each row is a run with a known id."""

import math
import time
from contextlib import suppress
from hashlib import sha1

from consensus.base.fields import short_name
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.text import counted, listed
from consensus.batches import identity, ledger, pace
from consensus.batches.columns import ColumnUse, amended, marks_of, usage_of
from consensus.calls.estimate import price, scaled
from consensus.engine import Engine
from consensus.forms import CLAIM, FORMS
from consensus.forms.form import Form
from consensus.groups.keeper import Keeper, Kept, Material
from consensus.groups.row import LIMITS
from consensus.modes import MODES
from consensus.modes.vote.schema import VoteOptions
from consensus.requests.schema import Ask, Council, Seat, options_of
from consensus.runs.marks import Marks
from consensus.store.listing import BATCH
from consensus.store.named import NamedItems
from consensus.uploads.asking import Questions
from consensus.uploads.sheets import Sheet

AT_ONCE = 8
_LEAST_SURE = 0.8


class Batch(Kept):
    asked: str  # a digest of its questions and of what the user chose for them
    name: str
    rows: int
    truths: int
    usage: ColumnUse | None = None
    row_usd: float  # the estimate for one row, of the seats whose price is known
    seat_usd: dict[str, float] = {}  # each seat's part of that
    estimate: str
    sure: float | None = None  # learned thrift
    has_fallen_short: bool = False  # in its audit, so that it is not used again
    trial: int | None = None  # only so many rows are to be asked, for now
    spot_checked: int = 0  # how far into its random order a person has labelled

    @property
    def series(self) -> str:
        return series_of(self.id)

    @property
    def models(self) -> list[str]:
        return [seat.model or "" for seat in self.council.seats or ()]

    @property
    def form(self) -> type[Form]:
        return FORMS[self.council.form or CLAIM]

    def usd_of(self, seat: str) -> float:
        return self.seat_usd.get(seat, self.row_usd / len(self.models))

    def run_id(self, row: int) -> str:
        return f"{self.id}-{row + 1}"

    def shuffled(self) -> list[int]:
        """Its rows in a random order, which is always the same."""
        return sorted(
            range(self.rows),
            key=lambda row: sha1(self.run_id(row).encode(), usedforsecurity=False).digest(),
        )


class Batches(Keeper[Batch]):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine, "batch", Batch)
        self.sheets = NamedItems(engine.database, "batch file", Sheet)
        self.material = NamedItems(engine.database, "batch material", Material)

    def prepare(
        self, sheet: Sheet, ask: Ask, *, sure: float | None = None, keep: bool = True
    ) -> Batch:
        """Calls nothing. The same questions for the same seats are the same batch, to resume."""
        if sure is not None and not _LEAST_SURE <= sure < 1:
            raise Refusal(f"How sure to be is a share from {_LEAST_SURE} to below 1, such as 0.99.")
        batch = self._planned(sheet, ask, sure)
        if earlier := self.stored.find(batch.id) or self._begun_otherwise(batch):
            return self._amend(earlier, batch, sheet, keep=keep)
        if keep:
            self.sheets.put(batch.id, sheet)
            self.material.put(batch.id, Material(documents=ask.documents))
            self.stored.add(batch.id, batch)
        return batch

    def delete(self, batch_id: str) -> None:
        self.group(self.at_rest(batch_id)).delete()
        self.stored.delete(batch_id)
        self.sheets.delete(batch_id)
        if self.material.find(batch_id):
            self.material.delete(batch_id)

    def _planned(self, sheet: Sheet, ask: Ask, sure: float | None) -> Batch:
        questions, settings = Questions(sheet), self.engine.settings()
        if sheet.option_places:
            if ask.options:
                raise Refusal("Give the options, or the columns that hold them, but not both.")
            with refusing_invalid("The list of the options' columns"):
                names = VoteOptions(options=[*questions.option_names]).options
            ask = ask.model_copy(update={"options": names})
        sizes = questions.sizes()
        rows, longest = len(sizes), sizes.index(max(sizes))
        usual = ask.model_copy(update={"question": "x" * max(1, sum(sizes) // rows)})
        for each in (for_a_row(ask, questions, longest), usual):
            draft = self.engine.draft(each)
            if draft.refusal and draft.refusal.code != "budget":
                raise draft.refusal
        sitting, estimate = draft.brief.council, draft.brief.estimate
        if not sitting.form or estimate is None:
            raise Refusal("A batch holds votes. Choose a council in vote mode.")
        if sitting.auto:
            raise Refusal("A batch's rows share one form. Choose claim, choice or number.")
        stages = MODES[sitting.mode].plan(draft.brief)
        seats = [Seat.of(seat) for seat in sitting.seats]
        council = Council(**options_of(sitting), seats=seats)
        local = all(settings.endpoints[seat.route].local for seat in sitting.seats)
        turns = rows if local else math.ceil(rows / AT_ONCE)
        models = [seat.model for seat in sitting.seats] * sitting.rounds
        held_back_s = pace.least_seconds(settings, models, rows)
        turns = max(turns, 1 + math.ceil(held_back_s / max(1, estimate.seconds)))
        seat_usd = {
            seat.id: sum(
                price(seat, stage, settings, search=sitting.research, flex=sitting.flex) or 0
                for stage in stages
            )
            for seat in sitting.seats
        }
        asked = identity.of_request(questions.contents(), ask)
        return Batch(
            id=identity.of_batch(asked, council),
            asked=asked,
            name=sheet.name,
            created_at=time.time(),
            council=council,
            rows=rows,
            truths=_truths(marks_of(sheet, council)),
            usage=usage_of(sheet, council),
            row_usd=estimate.cost_usd or 0,
            seat_usd=seat_usd,
            estimate=scaled(estimate, rows, turns, thrift=council.thrift or bool(sure)),
            sure=sure,
        )

    def _begun_otherwise(self, planned: Batch) -> Batch | None:
        """A new key or limit has changed the council since. What was paid for is not redone."""
        for earlier in self.stored.all():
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
        sheet = amended(stored, given, batch.council)
        marks, usage = marks_of(sheet, batch.council), usage_of(sheet, batch.council)
        edits = {
            row: {name: value for name, value in new if value != getattr(old, name)}
            for row, (old, new) in enumerate(
                zip(marks_of(stored, batch.council), marks, strict=True)
            )
            if old != new
        }
        if corrected := sum("truth" in edit for edit in edits.values()):
            usage.notes.append(f"This file changes the truth of {counted(corrected, 'row')}.")
        if len(sheet.columns) > len(given.columns):
            usage.notes.append("The columns that only an earlier upload had are kept.")
        limits = planned.council.model_dump(include={*LIMITS, "flex"})
        changes = {"truths": _truths(marks), "usage": usage}

        def changed(now: Batch) -> Batch:
            """It may have been started since it was read, and given a budget."""
            anew = {"council": now.council.model_copy(update=limits), "sure": planned.sure}
            return now.model_copy(update=changes | ({} if self.is_running(now) else anew))

        if identity.of_batch(batch.asked, batch.council.model_copy(update=limits)) == planned.id:
            changes |= planned.model_dump(include={"row_usd", "seat_usd", "estimate"})
        else:
            names = listed([short_name(model) for model in batch.models])
            usage.notes.append(
                f"It goes on with the council that it began with: {names}. "
                "To ask today's afresh, delete it first."
            )
        if not keep:
            return changed(batch)
        if edits and self.is_running(batch):
            raise Refusal("These questions are being asked now. Pause that batch first.", 409)
        for row, edit in edits.items():
            with suppress(Refusal):  # it has not been asked yet
                self.engine.mark(batch.run_id(row), Marks(**edit))
        self.sheets.put(batch.id, sheet)
        return self.stored.change(batch.id, changed) or batch


def for_a_row(ask: Ask, questions: Questions, row: int) -> Ask:
    options = questions.options(row) or ask.options
    return ask.model_copy(update={"question": questions.question(row), "options": options})


def row_of(run_id: str) -> int:
    return int(run_id.rpartition("-")[2]) - 1


def series_of(batch_id: str) -> str:
    return f"{BATCH}{batch_id}"


def _truths(marks: list[Marks]) -> int:
    return sum(mark.truth is not None for mark in marks)
