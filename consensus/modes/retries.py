"""What Resume would ask again, and which later calls a seat that joins late makes stale."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from consensus.calls.estimate import Planned
from consensus.modes.stages.answers import takes_a_position
from consensus.runs.events import AnyEvent, CallSuperseded
from consensus.runs.state import CallRecord, RunState

_READ_BY = {
    "answer": ("review", "revise", "claims", "chair"),
    "review": ("revise", "chair"),
    "revise": ("claims", "chair"),
    "claims": ("chair",),
}
_ONE_WILL_DO = ("chair", "claims", "ground", "read")  # a stand-in may have done it
_NUMBERED = ("opposite", "wording")  # only the last wording check goes on


def unfinished(state: RunState, seats: Collection[str] | None = None) -> list[CallRecord]:
    """The failed and stopped turns that asking again could mend."""
    turns = [turn for key in state.latest if "." not in key.stage and (turn := state.turn(key))]
    done = {(turn.stage, turn.round) for turn in turns if turn.status == "done"}
    return [
        turn
        for turn in turns
        if turn.status in ("failed", "cancelled") and (seats is None or turn.seat in seats)
        if not (turn.stage in _ONE_WILL_DO and (turn.stage, turn.round) in done)
        if not (turn.stage in _NUMBERED and turn.round < state.last_round(*_NUMBERED))
    ]


def stages_redone(state: RunState, retried: Sequence[CallRecord]) -> set[str]:
    """Those that read what these turns write. A vote's seats read no such thing."""
    if state.brief.council.form:
        return set()
    stages = {stage for turn in retried for stage in _READ_BY.get(turn.stage, ())}
    return stages | ({"claims"} if "revise" in stages and state.turns("revise") else set())


def plan(state: RunState, whole: Sequence[Planned], seats: Collection[str] | None) -> list[Planned]:
    """What is left of the `whole` run's plan, if these seats are retried and answer."""
    retried = unfinished(state, seats)
    redone, joining = stages_redone(state, retried), {turn.seat for turn in retried}
    left = []
    for stage in whole:
        held = [turn for turn in state.turns(stage.stage) if stage.round in (None, turn.round)]
        if stage.stage in redone or (not held and state.status != "finished"):
            left.append(stage)
            retried = [turn for turn in retried if turn not in held]
        elif held and stage.round:  # a seat that missed the first round joins the argument
            missing = joining - {turn.seat for turn in held}
            left.append(replace(stage, seats=[seat for seat in stage.seats if seat.id in missing]))
    sizes, everyone = {stage.stage: stage for stage in whole}, state.brief.council.everyone
    for name, turns in groupby(retried, lambda turn: turn.stage):
        ids = [turn.seat for turn in turns]
        ids = ids[:1] if name in _ONE_WILL_DO else ids
        left.append(replace(sizes.get(name, whole[0]), seats=[s for s in everyone if s.id in ids]))
    return [_as_long_as_it_was(state, stage) for stage in left if stage.seats]


def announce(state: RunState) -> Iterator[AnyEvent]:
    """Once a retried call has answered, whatever was written without it is asked for afresh."""
    if not (resumed_at := state.resumed.at):
        return
    stale = {
        reader
        for stage, readers in _READ_BY.items()
        for turn in state.turns(stage)
        if takes_a_position(turn) and (turn.finished_at or 0) > resumed_at
        for reader in readers
    }
    for key, call in list(state.latest.items()):
        if key.stage.partition(".")[0] in stale and call.queued_at < resumed_at:
            yield CallSuperseded(**key._asdict())


def _as_long_as_it_was(state: RunState, stage: Planned) -> Planned:
    read = [call.input_tokens or 0 for call in state.calls if call.stage == stage.stage]
    searched = stage.may_search and state.brief.council.research  # which is priced apart
    if searched or max(read, default=0) <= stage.input_tokens:
        return stage
    return replace(stage, input_tokens=max(read), pictures=(), thread=())  # they were counted
