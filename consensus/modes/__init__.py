"""A mode is a module of the same name, with a description and three functions."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast, get_args

from consensus.asking import Asker
from consensus.council import Mode
from consensus.estimate import Planned
from consensus.modes import retries, vote
from consensus.modes.about import About
from consensus.runs.describe import describe
from consensus.runs.events import AnyEvent, Brief
from consensus.runs.record import Record, Result
from consensus.runs.state import RunState


class Procedure(Protocol):
    ABOUT: About

    def plan(self, brief: Brief) -> list[Planned]:
        """The stages to expect, for the estimate. The brief has at least one seat."""

    def run(self, asker: Asker) -> None:
        """Asks its stages in order. On a resumed run it starts again from the top."""

    def result(self, state: RunState) -> Result:
        """What the calls so far amount to."""


MODES = {name: cast(Procedure, import_module(f"{__name__}.{name}")) for name in get_args(Mode)}


def mode_of(state: RunState) -> Procedure:
    return MODES[state.brief.council.mode]


def announce(state: RunState) -> Iterable[AnyEvent]:
    """Events that follow from the calls so far, and are not yet in the log."""
    return vote.announce(state) if state.brief.council.mode == "vote" else retries.announce(state)


def record_of(state: RunState) -> Record:
    return describe(state, mode_of(state).result(state))
