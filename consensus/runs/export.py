"""Turns an exported record back into a log. Counts are made afresh, never taken from the file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from consensus.base.refusal import MOST_ROUNDS, Refusal, refusing_invalid
from consensus.base.schema import Data
from consensus.reading.claims import Claims
from consensus.runs import events
from consensus.runs.brief import Brief
from consensus.runs.events import AnyEvent, ClaimChecked, Status, Time
from consensus.runs.log import Announcer, Entry, RunLog, begin
from consensus.runs.marks import Marks
from consensus.runs.state import CallRecord, RunState
from consensus.runs.upgrades import council_of_version_1

FORMAT = "consensus-run/1"
_MOST_CALLS = 5000


class Heading(Data):
    format: Literal["consensus-run/1"]
    id: str
    mode: str
    status: Status
    error: str | None = None
    created_at: Time
    finished_at: Time | None = None
    checks: list[ClaimChecked] = []
    picked: str | None = None
    marks: Marks = Marks()


class Export(Brief, Heading):
    calls: list[CallRecord]


def read_export(data: Any) -> Export:
    found = data.get("format") if isinstance(data, dict) else None
    if found != FORMAT:
        newer = str(found).startswith("consensus-run/")
        why = "It is from a newer Consensus; upgrade." if newer else "Choose a run's JSON export."
        raise Refusal(f"This is not a {FORMAT} file. {why}")
    if isinstance(council := data.get("council"), dict) and "form" not in council:
        data = data | {"council": council_of_version_1(council)}
    with refusing_invalid("The export"):
        export = Export.model_validate(data)
    if len(export.calls) > _MOST_CALLS:
        raise Refusal(f"The export holds more than {_MOST_CALLS:,} calls, which is the limit.", 413)
    seats = {seat.id for seat in export.council.everyone}
    for index, call in enumerate(export.calls):
        too_late = call.round > MOST_ROUNDS and call.stage in ("answer", "revise")
        if not seats.issuperset([call.seat, *call.shown]) or call.round < 1 or too_late:
            raise Refusal(f"The export is damaged: calls.{index} has no such seat or round.")
        if call.superseded_at and call.superseded_at <= max(call.queued_at, call.finished_at or 1):
            raise Refusal(f"The export is damaged: calls.{index} is replaced before its end.")
        if (call.status == "failed") != (call.error is not None):
            raise Refusal(f"The export is damaged: the status and error of calls.{index} differ.")
    answered = {call.seat for call in export.calls if (call.stage, call.round) == ("answer", 1)}
    claims = [
        c for call in export.calls if isinstance(call.reading, Claims) for c in call.reading.claims
    ]
    named = [call.shown for call in export.calls] + [[p.seat for p in c.positions] for c in claims]
    if not all(map(answered.issuperset, named)):
        raise Refusal("The export is damaged: a call reads an answer that is not in it.")
    export.status = "interrupted" if export.status == "running" else export.status
    return export


def replay(run_id: str, export: Export, announce: Announcer) -> tuple[RunState, list[Entry]]:
    """A run that was still going has its first event alone."""
    state, first = begin(run_id, export, export.created_at)
    entries = [first]
    log = RunLog(state, [], lambda _, batch: entries.extend(batch), announce)
    for event in _events_of(export) if export.status != "running" else ():
        log.append(event)
    log.flush()
    return state, entries


def _events_of(export: Export) -> list[AnyEvent]:
    """Everything after `run.started`, in the order in which it happened."""
    stages: dict[tuple[float, str, int, str | None], dict[str, list[str]]] = defaultdict(dict)
    for call in export.calls:
        stages[call.queued_at, call.stage, call.round, call.subject][call.seat] = call.shown
    log: list[AnyEvent] = [
        events.StageStarted(
            at=at or 1, stage=stage, round=round_, subject=subject, seats=list(shown), shown=shown
        )
        for (at, stage, round_, subject), shown in stages.items()
    ]
    log += [event for call in export.calls for event in _events_of_call(call)]
    log += export.checks
    log.sort(key=lambda event: (event.at, not isinstance(event, events.CallSuperseded)))
    ended = max([export.finished_at or export.created_at, *(event.at for event in log)])
    log += [events.Picked(at=ended, pick=export.picked)] if export.picked else []
    return [*log, events.RunFinished(at=ended, status=export.status, error=export.error)]


def _events_of_call(call: CallRecord) -> Iterator[AnyEvent]:
    fields = dict(call)
    started = max(call.started_at or 1, call.queued_at)
    ended = max(call.finished_at or 1, started)
    if call.started_at:
        yield events.CallStarted(**fields, at=started)
        for error in call.retries:
            yield events.CallRetrying(**fields | {"error": error}, wait_s=0, at=started)
    if call.status == "done":
        yield events.CallFinished(**fields, at=ended)
    elif call.status == "failed":
        yield events.CallFailed(**fields, at=ended)
    elif call.status == "skipped":
        yield events.CallSkipped(**fields, at=ended)
    elif call.text or call.thinking:
        yield events.CallText(**fields, at=started)
    if call.superseded_at:
        yield events.CallSuperseded(**fields, at=call.superseded_at)
