"""Builds the record from a run's state."""

from collections import defaultdict
from typing import Any

from consensus.base.text import counted, dollars
from consensus.modes import mode_of
from consensus.records.record import Record, SeatRecord
from consensus.runs.events import CallKey, Output
from consensus.runs.result import Result, Voice
from consensus.runs.state import OPEN, CallRecord, RunState


def record_of(state: RunState) -> Record:
    return describe(state, mode_of(state).result(state))


def describe(state: RunState, result: Result) -> Record:
    last, unsaid = result.rounds[-1], Output()
    calls_of: dict[str, list[CallRecord]] = defaultdict(list)
    for call in state.calls:
        calls_of[call.seat].append(call)
    sources = {link.url: link for call in state.calls for link in call.citations}
    unknown = [call.seat for call in state.calls if _cost_is_unknown(call)]
    guessed = sum(call.cost_estimated and call.status not in OPEN for call in state.calls)
    return Record(
        format="consensus-run/1",
        id=state.id,
        mode=state.brief.council.mode,
        form=state.brief.council.form,
        status=state.status,
        error=state.error,
        created_at=state.created_at,
        finished_at=state.finished_at,
        follows=state.brief.last_followed,
        checks=[checked.model_copy(update={"seq": 0}) for checked in state.checks.values()],
        picked=state.picked,
        veiled=state.veiled,
        cost_usd=state.cost_usd,
        cost_complete=not unknown,
        unpriced=[] if state.veiled else list(dict.fromkeys(unknown)),
        cost_estimated=bool(guessed),
        cost_sentence="" if state.veiled else _cost_sentence(state.cost_usd, guessed, len(unknown)),
        sources=list(sources.values()),
        providers=last.providers,
        seats=[
            _seat(v, state.latest.get(CallKey(v.stage, v.round, v.id), unsaid), calls_of[v.id])
            for v in last.seats
        ],
        calls=state.calls,
        **dict(state.brief),
        **dict(result),
    )


def _cost_sentence(known: float | None, guessed_calls: int, unknown_calls: int) -> str:
    if known is None:
        return "The cost is unknown, and outside the budget." if unknown_calls else ""
    if not (known or unknown_calls):
        return "It cost nothing."
    sentence = f"Cost: {dollars(known)}"
    if guessed_calls:
        sentence += f", estimated for {counted(guessed_calls, 'call')} that did not report it"
    if unknown_calls:
        sentence += f", plus {counted(unknown_calls, 'call')} of unknown cost, outside the budget"
    return f"{sentence}."


def _cost_is_unknown(call: CallRecord) -> bool:
    """A call that the provider turned away with no output is not billed."""
    turned_away = call.error and call.error.kind != "timeout" and not (call.text or call.thinking)
    sent = call.started_at is not None and call.status not in OPEN
    return sent and call.cost_usd is None and not (turned_away and call.input_tokens is None)


def _seat(voice: Voice, words: Output, calls: list[CallRecord]) -> SeatRecord:
    ended = [call for call in calls if call.status not in OPEN]
    totals: dict[str, Any] = {"cost_estimated": any(call.cost_estimated for call in ended)}
    for name in ("input_tokens", "output_tokens", "cost_usd"):
        known = [getattr(call, name) for call in ended if getattr(call, name) is not None]
        totals[name] = round(sum(known), 8) if known else None
    return SeatRecord(
        **dict(voice),
        text=words.text,
        thinking=words.thinking,
        citations=words.citations,
        notes=words.notes,
        **totals,
    )
