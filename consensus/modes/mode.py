"""What a mode is: its options, its checks, its stages and its result."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from consensus.base.fields import Effort, Kind
from consensus.base.refusal import MOST_SEATS
from consensus.base.schema import Schema
from consensus.calls.dispatch import Dispatcher
from consensus.calls.estimate import Planned
from consensus.modes import retries
from consensus.runs.brief import Brief
from consensus.runs.log import Announcer
from consensus.runs.result import Result
from consensus.runs.state import RunState

_SHOWN_TRAITS = ("offered", "votes", "chaired", "chairs_one", "addressable")
Picks = Callable[[Kind], dict[str, tuple[int, int]]]  # by model, the user's picks and its contests


@dataclass(frozen=True)
class About:
    """What the page says of it."""

    placeholder: str
    gives: str  # what you get, in a few words
    method: str
    examples: list[str]
    menus: dict[str, dict[str, str]] = field(default_factory=dict)  # by option, each value's label


@dataclass(frozen=True, kw_only=True)
class Mode:
    about: About
    options: type[Schema] = Schema

    # The stages to expect, for the estimate. The brief has at least one seat.
    plan: Callable[[Brief], list[Planned]]
    # Asks its stages in order. On a resumed run it starts again from the top.
    run: Callable[[Dispatcher], None]
    # What the calls so far amount to.
    result: Callable[[RunState], Result]
    # The events that follow from the calls so far, and are not yet in the log.
    announce: Announcer = retries.announce
    # Refuses a brief that it can't hold. It is told whether the user chose to ask one seat alone.
    check: Callable[[Brief, bool], None] = lambda brief, alone: None
    # The last changes to a brief, which an estimate has no need of.
    prepare: Callable[[Brief, Picks], None] = lambda brief, picks: None
    # Whether, under these options, the user is to pick an answer without knowing whose it is.
    is_blind: Callable[[Any], bool] = lambda options: False

    offered: bool = True  # otherwise it is a step of something else
    votes: bool = False  # its runs have a form and a verdict
    chaired: bool = False
    chairs_one: bool = False  # even a single answer is written up
    merges: bool = False  # it always ends in one answer, which can be set against a model's own
    addressable: bool = False  # `@name` asks one seat
    needs_roles: bool = False  # a seat with none takes one of its default council's
    most_local_seats: int = MOST_SEATS  # of those that name no model; local models take turns
    effort: Effort = "default"  # unless the user chooses one
    kind: Kind | None = None  # of all its questions

    @property
    def for_the_page(self) -> dict[str, Any]:
        traits = {name: getattr(self, name) for name in _SHOWN_TRAITS}
        return asdict(self.about) | traits | {"options": list(self.options.model_fields)}
