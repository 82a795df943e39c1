"""The modes by name. A new one is a file with a `MODE`, and a line here."""

from collections.abc import Iterable

from consensus.modes import board, council, desk, parallel, reader, vote
from consensus.modes.mode import Mode
from consensus.runs.events import AnyEvent
from consensus.runs.state import RunState

DEFAULT_MODE = "vote"
MODES = {
    "vote": vote.MODE,
    "council": council.MODE,
    "board": board.MODE,
    "desk": desk.MODE,
    "parallel": parallel.MODE,
    reader.NAME: reader.MODE,
}


def mode_of(state: RunState) -> Mode:
    return MODES[state.brief.council.mode]


def announce(state: RunState) -> Iterable[AnyEvent]:
    return mode_of(state).announce(state)
