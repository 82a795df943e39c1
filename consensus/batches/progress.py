"""How far a batch has got, in figures and in words."""

import math
from collections import Counter
from typing import Literal

from consensus.base.fields import short_name
from consensus.base.text import counted, dollars, listed
from consensus.batches import ledger
from consensus.batches.batch import Batch, Batches
from consensus.batches.learning import Audit, audit_of
from consensus.batches.ledger import Ledger
from consensus.forms.form import Form

Status = Literal["ready", "running", "paused", "finished"]
_MARGIN = 1.2


class Progress(Batch):
    status: Status  # paused whenever resuming it would ask something
    standing: Literal["Ready", "Running", "Tried", "Paused", "Incomplete", "Failed", "Finished"]
    done: int  # the rows that lack no seat
    incomplete: int  # the rows that have ended without some seat
    missing: dict[str, int]  # by seat, the rows that lack it
    verdicts: dict[str, int]
    right: int
    judged: int  # the rows that have a verdict and a truth
    cost_usd: float
    remaining_usd: float  # the estimate for what is still to be asked
    suggested_budget_usd: float
    sentence: str
    on_deletion: str
    audit: Audit | None


def progress_of(batches: Batches, batch: Batch) -> Progress:
    batch, is_running = batches.as_it_stands(batch)  # first, so that none of its rows ends unseen
    rows = ledger.read(batches.engine.database, batch.series, batch.council.rounds)
    missing = Counter(seat for seats in rows.missing.values() for seat in seats)
    verdicts = Counter[str]()
    for ending in rows.endings:
        verdicts[ending.verdict] += ending.rows
    audit = audit_of(batch, rows.settled)
    reopened = 0 if audit and not audit.falls_short else rows.settled["learned"]
    done = max(0, rows.ended - len(rows.missing) - reopened)
    status: Status = "finished" if done == batch.rows else "paused" if rows.begun else "ready"
    status = "running" if is_running else status
    standing = status.title()
    if status == "paused" and batch.trial and done >= batch.trial:
        standing = "Tried"
    if status == "paused" and rows.missing:
        standing = "Failed" if verdicts["NO_QUORUM"] == rows.ended else "Incomplete"
    remaining = batch.row_usd * (batch.rows - rows.ended + reopened)
    remaining += sum(batch.usd_of(seat) * number for seat, number in missing.items())
    ample = math.ceil(100 * (rows.cost_usd + _MARGIN * remaining)) / 100
    right, wrong, judged = _score(rows, batch.form)
    sentences = [
        _gaps(len(rows.missing), missing),
        f"{done:,} of {counted(batch.rows, 'question')} done, for {dollars(rows.cost_usd)}.",
    ]
    if judged:
        sentences.append(f"{right:,} right, {wrong:,} wrong, {judged - right - wrong:,} undecided.")
    if verdicts["NO_QUORUM"]:
        sentences.append(f"{verdicts['NO_QUORUM']:,} had no quorum.")
    if status == "running":
        sentences.append(time_left(batch.seconds_left))
    return Progress.model_validate(
        dict(batch)
        | {
            "status": status,
            "standing": standing,
            "done": done,
            "incomplete": len(rows.missing),
            "missing": missing,
            "verdicts": verdicts,
            "right": right,
            "judged": judged,
            "cost_usd": rows.cost_usd,
            "remaining_usd": remaining,
            "suggested_budget_usd": max(batch.council.budget_usd, ample),
            "sentence": " ".join(filter(None, sentences)),
            "audit": audit,
            "on_deletion": _on_deletion(rows),
        }
    )


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes = math.ceil(seconds / 60)
    if minutes > 120:
        return f"About {minutes / 60:.0f} hours left."
    return "Under a minute left." if seconds < 60 else f"About {counted(minutes, 'minute')} left."


def _score(rows: Ledger, form: type[Form]) -> tuple[int, int, int]:
    """Right, wrong and all that were judged. A row with no quorum is a failure, and is not."""
    judged = Counter[bool | None]()
    for number, verdict, result, truth in rows.endings:
        if truth is not None and verdict != "NO_QUORUM":
            judged[form.is_right(verdict, result, truth)] += number
    return judged[True], judged[False], judged.total()


def _gaps(rows: int, missing: Counter[str]) -> str:
    if not rows:
        return ""
    seats = [f"{short_name(seat)} in {number:,}" for seat, number in missing.most_common(3)]
    if len(missing) > 3:
        seats.append(counted(len(missing) - 3, "other"))
    return (
        f"Seats are missing from {counted(rows, 'row')} ({listed(seats)}), "
        "where the whole council's verdict may differ."
    )


def _on_deletion(rows: Ledger) -> str:
    if not rows.begun:
        return "Nothing has been asked yet, so no vote is lost."
    sentence = f"Deleting it also deletes {counted(rows.begun, 'run')}"
    if rows.outcomes:
        sentence += f", and takes {counted(rows.outcomes, 'outcome')} out of the track record"
    return f"{sentence}."
