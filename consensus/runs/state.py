"""The fold over a run's log: its brief, its status and every call."""

from collections.abc import Iterable
from typing import Literal

from consensus.counting.shortcut import Shortcut
from consensus.reading.understanding import Understanding
from consensus.runs import events
from consensus.runs.brief import Brief
from consensus.runs.events import AnyEvent, CallKey, Failure, Output, Reading, Status, Time

CallStatus = Literal["waiting", "running", "done", "failed", "skipped", "cancelled"]
OPEN: tuple[CallStatus, ...] = ("waiting", "running")
_CHANGED_ON_RESUMING = {
    "rounds", "online_checks", "budget_usd", "max_tokens", "timeout_s", "idle_timeout_s",
}  # fmt: skip


class CallRecord(Output):
    stage: str
    round: int
    seat: str
    subject: str | None = None
    shown: list[str] = []
    status: CallStatus = "waiting"
    reading: Reading | None = None
    unreadable: bool = False
    error: Failure | None = None
    retries: list[Failure] = []
    queued_at: Time
    started_at: Time | None = None
    finished_at: Time | None = None
    superseded_at: Time | None = None

    @property
    def key(self) -> CallKey:
        return CallKey(self.stage, self.round, self.seat)

    @property
    def seconds(self) -> float | None:
        return self.finished_at - self.started_at if self.started_at and self.finished_at else None


class RunState:
    def __init__(self, run_id: str, started: events.RunStarted) -> None:
        self.id = run_id
        self.brief = Brief(**{name: getattr(started, name) for name in Brief.model_fields})
        self.created_at = started.at
        self.finished_at: float | None = None
        self.seq = started.seq
        self.status: Status = "running"
        self.error: str | None = None
        self.calls: list[
            CallRecord
        ] = []  # with those that were asked again, since they were paid for
        self.latest: dict[CallKey, CallRecord] = {}
        self.resumed: events.Resumption = events.Retried()  # the user's last action
        self.least_rounds = 1  # a round that the user added is held even after a unanimous one
        self.checks: dict[str, events.ClaimChecked] = {}
        self.picked: str | None = None
        self.understanding: Understanding | None = None
        self.tally: events.Tally | None = None
        self.verdict: events.VerdictReached | None = None
        self.request_keys: set[str | None] = set()
        self._before_arguing: tuple[events.Tally | None, events.VerdictReached] | None = None

    @classmethod
    def fold(cls, run_id: str, log: Iterable[AnyEvent]) -> RunState:
        started, *rest = log
        assert isinstance(started, events.RunStarted)
        state = cls(run_id, started)
        for event in rest:
            state.apply(event)
        return state

    @property
    def cost_usd(self) -> float | None:
        """Of the calls that have ended."""
        known = [c.cost_usd for c in self.calls if c.cost_usd is not None and c.status not in OPEN]
        return round(sum(known), 8) if known else None

    @property
    def cost_by_provider(self) -> dict[str, float]:
        providers = {seat.id: seat.provider for seat in self.brief.council.everyone}
        found = dict.fromkeys(providers.values(), 0.0)
        for call in self.calls:
            if call.cost_usd and call.status not in OPEN:
                found[providers[call.seat]] += call.cost_usd
        return {provider: round(usd, 8) for provider, usd in found.items() if usd}

    @property
    def veiled(self) -> bool:
        """A blind pick is still to be made, which takes an answer to pick."""
        if not self.brief.council.blind or self.picked:
            return False
        return self.status != "failed" or any(call.status == "done" for call in self.calls)

    def last_round(self, *stages: str) -> int:
        return max((key.round for key in self.latest if key.stage in stages), default=0)

    def turns(self, stage: str) -> list[CallRecord]:
        return [turn for key in self.latest if key.stage == stage and (turn := self.turn(key))]

    def turn(self, key: CallKey) -> CallRecord | None:
        """A call's outcome, which for an unreadable reply is the outcome of its restatement."""
        call = self.latest.get(key)
        if call is None or not call.unreadable:
            return call
        again = self.latest.get(key.restated)
        if again is None or again.status in OPEN:
            return call.model_copy(update={"status": "running"})
        if again.status == "failed" and call.reading:
            return call  # flawed, but better than nothing
        outcome = {"status", "reading", "error", "finished_at"}
        return call.model_copy(update={name: getattr(again, name) for name in outcome})

    @property
    def retried_seats(self) -> list[str] | None:
        """Whose unfinished calls the user's last action asks again. None for everyone's."""
        return self.resumed.seats if isinstance(self.resumed, events.Retried) else []

    def is_retried(self, key: CallKey) -> bool:
        if isinstance(self.resumed, events.GroundingAsked):
            return key.stage == "ground"
        return self.retried_seats is None or key.seat in self.retried_seats

    def apply(self, event: AnyEvent) -> None:
        self.seq = event.seq
        match event:
            case events.CallSuperseded():
                self.latest.pop(event.key).superseded_at = event.at
            case events.CallEvent():
                _advance(call := self.latest[event.key], event)
                if isinstance(call.reading, Understanding):
                    self._understand(call.reading)
            case events.StageStarted():
                for seat in event.seats:
                    self._queue(event, seat)
            case events.ClaimChecked():
                self.checks[event.finding.claim] = event
            case events.Tally():
                self.tally = event
            case events.VerdictReached():
                self.verdict, self._before_arguing = event, None
            case events.RunResumed():
                self._resume(event)
            case events.RunFinished():
                self._finish(event)

    def _queue(self, event: events.StageStarted, seat: str) -> None:
        call = CallRecord(
            stage=event.stage,
            round=event.round,
            seat=seat,
            subject=event.subject,
            shown=event.shown.get(seat, []),
            queued_at=event.at,
        )
        if earlier := self.latest.get(call.key):
            _cancel_if_open(earlier, event.at)
            if earlier.started_at is None and earlier.error is None:
                self.calls.remove(earlier)
        self.latest[call.key] = call
        self.calls.append(call)

    def _understand(self, found: Understanding) -> None:
        self.understanding = found
        if found.can_be_voted_on:
            asked = {"form": found.form, "options": found.options, "unit": found.unit}
            self.brief.council = self.brief.council.model_copy(update=asked)

    def _resume(self, event: events.Resumption) -> None:
        self.status, self.error, self.finished_at, self.resumed = "running", None, None, event
        self.request_keys.add(event.request_key)
        changes = event.model_dump(include=_CHANGED_ON_RESUMING, exclude_none=True)
        self.brief.council = self.brief.council.model_copy(update=changes)
        match event:
            case events.RoundAdded():
                self.least_rounds = event.rounds
                if self.verdict:
                    self._before_arguing = self.tally, self.verdict
                self.verdict = None
            case events.Retried():
                self.verdict = None
                if event.without_shortcut and self.brief.council.shortcut:
                    self.brief.council.shortcut = Shortcut()
            case events.Picked():
                self.picked = event.pick

    def _finish(self, event: events.RunFinished) -> None:
        """An argument or a retry that is cut short leaves things as they stood before it."""
        self.status, self.error, self.finished_at = event.status, event.error, event.at
        failed = {c.key: c for c in self.calls if c.status == "failed" and not c.superseded_at}
        for key, call in self.latest.items():
            if call.status in OPEN:
                _cancel_if_open(call, event.at)
                self.latest[key] = failed.get(key, call)
        if self._before_arguing:
            self.tally, self.verdict = self._before_arguing


def _cancel_if_open(call: CallRecord, at: float) -> None:
    if call.status in OPEN:
        call.status, call.finished_at = "cancelled", at


def _advance(call: CallRecord, event: events.CallEvent) -> None:
    if isinstance(event, events.CallProgress):
        call.cost_usd, call.cost_estimated = event.cost_usd, bool(event.cost_usd)
    match event:
        case events.CallText():
            call.text += event.text
            call.thinking += event.thinking
        case events.CallStarted():
            call.status, call.text, call.thinking = "running", "", ""
            call.started_at = call.started_at or event.at
        case events.CallRetrying():
            call.retries.append(event.error)
        case events.CallSkipped():
            call.status, call.finished_at = "skipped", event.at
        case events.CallFinished() | events.CallFailed():
            known = vars(call)
            known |= {name: value for name, value in vars(event).items() if name in known}
            call.status = "failed" if call.error else "done"
            call.finished_at = event.at
