"""What the store keeps of a run that has ended: its seats' scores, and a vote's outline."""

import json
from collections import Counter
from itertools import islice

from consensus.forms import AUTO
from consensus.modes import mode_of
from consensus.modes.vote.learned import settling_of
from consensus.reading.passages import Source
from consensus.records.describe import record_of
from consensus.records.record import Record
from consensus.runs.brief import HIDDEN
from consensus.runs.events import CallKey
from consensus.runs.outline import Cited, Outline
from consensus.runs.state import RunState
from consensus.store.runs import Row, Scored

_MOST_LINKS = 8


def scores_of(state: RunState) -> Scored:
    council = state.brief.council
    is_veiled = state.veiled or HIDDEN in council.weights  # or it was exported while veiled
    if is_veiled or council.form == AUTO or not mode_of(state).offered:
        return Scored([], {})
    record = record_of(state)
    return Scored(_rows(state, record), _of_a_vote(record) if record.form else {})


def _of_a_vote(record: Record) -> Row:
    return {
        "outline": outline_of(record).model_dump_json(),
        "votes": json.dumps([v.vote if v.counts else None for v in record.rounds[0].seats]),
        "share": _share(record),
        "settled": settling_of(record, record.rounds[0].seats, record.answer),
    }


def _share(record: Record) -> float | None:
    """A number's is that of the seats whose own ranges hold it."""
    if record.answer is None or record.shares:
        return record.shares.get(str(record.answer))
    voters = [seat for seat in record.seats if seat.counts]
    sizes, weights = Counter(seat.provider for seat in voters), record.council.weights
    held = [(weights[seat.provider] / sizes[seat.provider], seat.dissents) for seat in voters]
    return sum(weight for weight, dissents in held if not dissents) / sum(w for w, _ in held)


def outline_of(record: Record) -> Outline:
    errors = (seat.error.message for seat in record.seats if seat.error)
    links = [Cited(name=link.title or link.url, url=link.url) for link in record.sources]
    return Outline(
        **record.model_dump(include={"shares", "because", "against", "correction", "sentence"}),
        sources=[*_passages(record), *links[:_MOST_LINKS]],
        failure=record.error or next(errors, None),
    )


def _passages(record: Record) -> list[Cited]:
    """The one that most of the verdict's side quoted, or else any seat's."""
    voters = [seat for seat in record.seats if seat.counts and not seat.dissents]
    found = (
        [q.text for seat in side for q in seat.quotes if q.found] for side in (voters, record.seats)
    )
    if not (quoted := next(filter(None, found), None)):
        return []
    passage = max(quoted, key=lambda text: (quoted.count(text), len(text)))
    holders = (
        d for d in record.documents if len(record.documents) == 1 or Source([d.text]).holds(passage)
    )
    return [Cited(name=document.name, passage=passage) for document in islice(holders, 1)]


def _rows(state: RunState, record: Record) -> list[Row]:
    """Each seat's first, independent answer. Abstaining or failing is never a loss."""
    seen, rows = set(), []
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
