"""A run as rows of the `scores` table."""

from consensus.forms import AUTO
from consensus.records.describe import record_of
from consensus.runs.brief import HIDDEN
from consensus.runs.events import CallKey
from consensus.runs.state import RunState
from consensus.store.runs import Row


def scores_of(state: RunState) -> list[Row]:
    """Each seat's first, independent answer. Abstaining or failing is never a loss."""
    council = state.brief.council
    if state.veiled or HIDDEN in council.weights:  # or it was exported while veiled
        return []
    if council.form == AUTO:
        return []
    record, seen, rows = record_of(state), set(), []
    voices = record.rounds[0].seats
    standing = {voice.id for voice in voices if voice.status == "done" and not voice.abstains}
    places = {ranked.seat: ranked.place for ranked in record.ranking}
    winners = list(places.values()).count(1)
    for seat, voice in zip(record.council.seats, voices, strict=True):
        call = state.latest.get(CallKey("answer", 1, seat.id))
        asked = call is not None and voice.status in ("done", "failed")
        answer = call if voice.status == "done" else None
        contested = state.picked and seat.id in standing and len(standing) > 1
        rows.append(
            seat.model_dump(include={"model", "provider"})
            | voice.model_dump(include={"status", "vote", "confidence"})
            | {
                "seat": seat.id,
                "range": voice.range,
                "member": seat.member and seat.member.casefold(),
                "counts_as_run": int(asked and seat.model not in seen),
                "abstained": int(bool(voice.abstains)),
                "picked": float(seat.id == state.picked) if contested else None,
                "ranked_first": (places[seat.id] == 1) / winners if seat.id in places else None,
                "seconds": answer and answer.seconds,
                "cost_usd": answer and answer.cost_usd,
            }
        )
        if asked:
            seen.add(seat.model)
    return rows
