"""A run in brief, for other programs: the result first, then the dissent and the failures."""

from consensus.base.schema import Data
from consensus.forms import CLAIM
from consensus.modes.vote.schema import AnyVerdict
from consensus.records.record import Record, SeatRecord
from consensus.runs.events import Status


class Digest(Data):
    run: str
    status: Status
    verdict: AnyVerdict | None
    answer: str | float | None
    range: tuple[float, float] | None
    because: str | None
    against: str | None
    summary: str
    synthesis: str | None
    answers: list[str]  # where nothing was written up
    dissent: list[str]
    failures: list[str]
    cost_usd: float | None
    left_out: list[str] = []  # of the folders that were attached

    @classmethod
    def of(cls, record: Record) -> Digest:
        names = record.council.names
        findings = (record.fragility, record.earned, record.gate, record.judgement)
        sentences = [record.caveat, record.error, f"{record.headline}.", record.sentence]
        sentences += [record.claims_note, *(found.sentence for found in findings if found)]
        sentences.append(record.unseated_sentence)
        if record.understood and record.form != CLAIM:
            sentences.insert(0, f"Understood as {record.understood}.")
        if "council" in record.offers:
            sentences.append("A council can answer it.")
        because, against = (
            reason and f"{names[reason.seat]}: {reason.text}"
            for reason in (record.because, record.against)
        )
        dissent = [
            f"{seat.name} voted {seat.shown or seat.vote}: {seat.reason or _start_of(seat)}"
            for seat in record.seats
            if seat.counts and (record.split or record.answer is None or seat.dissents)
        ]
        for claim in record.claims:
            sides = "; ".join(f"{names[p.seat]} {p.stance} it" for p in claim.positions)
            if "split" in claim.standing:
                dissent.append(f"{claim.text} ({sides})")
        failures = [(f.seat, f.error) for f in record.failures] or [
            (seat.id, seat.error) for seat in record.seats if seat.error
        ]
        spoke = [s for s in record.seats if s.status == "done" and not record.form]
        chosen = [s for s in spoke if record.judgement and s.id == record.judgement.seat]
        return cls(
            run=record.id,
            status=record.status,
            verdict=record.verdict,
            answer=record.answer,
            range=record.range,
            because=because,
            against=against,
            summary=" ".join(filter(None, sentences)),
            synthesis=record.synthesis,
            answers=[] if record.synthesis else [f"{s.name}: {s.text}" for s in chosen or spoke],
            dissent=dissent,
            failures=[f"{names[seat]}: {error.message}" for seat, error in failures],
            cost_usd=record.cost_usd,
        )

    @property
    def text(self) -> str:
        """Markdown, to follow the verdict if there is one."""
        because = self.because and f"**Because** {self.because}"
        parts = [self.synthesis, self.summary, because, *self.answers]
        for title, items in (("Dissent", self.dissent), ("Failed", self.failures)):
            if items:
                parts.append(f"**{title}**\n" + "".join(f"\n- {item}" for item in items))
        return "\n\n".join(filter(None, parts))


def _start_of(seat: SeatRecord) -> str:
    return f"{seat.text[:300]} ({seat.key})" if seat.key else seat.text[:300]
