"""Holds calls in line so that limits are kept: the user's, and those that a provider has shown."""

import math
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

from llm_providers import fitting
from llm_providers.contract import Endpoint
from llm_providers.errors import Limit, ProviderError, Scope
from llm_providers.lane import MINUTE_S, Lane
from llm_providers.traits import traits_of

_CHECK_S = 0.1
_arrivals = count()


class Shared(Protocol):
    """Holds the limits that the user set across processes."""

    def try_enter(self, endpoint: Endpoint, background: bool) -> bool: ...
    def leave(self, endpoint: Endpoint) -> None: ...


@dataclass(order=True)
class Turn:
    """A place in line. A person's calls come first, and otherwise the earliest."""

    background: bool
    arrival: int
    lanes: dict[Scope, Lane] = field(compare=False)
    called: threading.Condition = field(compare=False)
    sent_at: float = field(default=0.0, compare=False)


@dataclass(frozen=True)
class Outlook:
    """What a call that met a rate limit can expect."""

    crowded: bool  # our own other calls may be the cause
    served_at: float  # when the last call under the same limit got through
    by_the_minute: bool  # the provider said so, or it was serving us a moment ago
    opens_in_s: float  # until a known rate has room again


class Gate:
    """One for each endpoint. A model that is held back holds back no other."""

    def __init__(self, endpoint: Endpoint, shared: Shared | None) -> None:
        self._endpoint = endpoint
        self._shared = shared if endpoint.concurrency or endpoint.requests_per_minute else None
        self._set_by_user = Lane(
            endpoint.concurrency or endpoint.route.concurrency, endpoint.requests_per_minute
        )
        self._lanes: dict[tuple[Scope, str], Lane] = defaultdict(Lane)
        self._waiting: dict[tuple[str, bool], deque[Turn]] = defaultdict(deque)
        self._lock = threading.Lock()

    def enter(
        self, model: str, given_up: Callable[[], bool], *, background: bool = False
    ) -> Turn | None:
        """Waits for a turn. None if the caller gave up; raises if a quota is known to be spent."""
        with self._lock:
            called = threading.Condition(self._lock)
            turn = Turn(background, next(_arrivals), self._lanes_of(model), called)
            line = self._waiting[model, background]
            line.append(turn)
            try:
                while not given_up():
                    for lane in turn.lanes.values():
                        lane.require_unspent(background=background)
                    if line[0] is turn and self._next() is turn and self._share(turn):
                        turn.sent_at = time.monotonic()
                        for lane in (self._set_by_user, *turn.lanes.values()):
                            lane.enter(turn.sent_at)
                        return turn
                    called.wait(_CHECK_S)
                return None
            finally:
                line.remove(turn)
                if not line:
                    del self._waiting[model, background]
                self._call_the_next()

    def hear(self, turn: Turn) -> None:
        """The provider has begun its reply."""
        with self._lock:
            for lane in turn.lanes.values():
                lane.heard_at = time.monotonic()
            self._call_the_next()

    def leave(self, turn: Turn, error: ProviderError | None) -> Outlook | None:
        """Frees a place, and learns from the error. There is an outlook after a rate limit."""
        with self._lock:
            if self._shared:
                self._shared.leave(self._endpoint)
            self._set_by_user.leave()
            for lane in turn.lanes.values():
                lane.leave()
                lane.note(turn.sent_at, error)
            outlook = self._learn(turn, error, error.limit) if error and error.limit else None
            self._call_the_next()
            return outlook

    def paces(self, model: str) -> list[tuple[Lane, int]]:
        """The known limits on a model's calls a minute."""
        with self._lock:
            lanes = (self._set_by_user, *self._lanes_of(model).values())
            return [(lane, rate) for lane in lanes if (rate := lane.per_minute)]

    def forget(self) -> None:
        with self._lock:
            for lane in self._lanes.values():
                lane.forget()

    def _lanes_of(self, model: str) -> dict[Scope, Lane]:
        lanes: dict[Scope, Lane] = {
            "model": self._lanes["model", model],
            "account": self._lanes["account", ""],
        }
        if self._endpoint.is_free(model):
            lanes["free"] = self._lanes["free", ""]
            traits = traits_of(self._endpoint.route, model)
            if not self._endpoint.requests_per_minute:  # the user knows the plan better
                lanes[traits.free_scope].known_rate = traits.free_calls_per_minute
        return lanes

    def _learn(self, turn: Turn, error: ProviderError, limit: Limit) -> Outlook | None:
        # Credit too low for one of a gateway's models may do for a cheaper one.
        by_model = error.kind == "credit" and self._endpoint.route.gateway
        lane = turn.lanes["model" if by_model or limit.scope not in turn.lanes else limit.scope]
        lane.learn(error)
        if not error.passing:
            return None
        return Outlook(
            crowded=lane.inside > 0,
            served_at=lane.served_at,
            by_the_minute=limit.by_the_minute or time.monotonic() < lane.served_at + MINUTE_S,
            opens_in_s=max(each.opens_in_s() for each in turn.lanes.values()),
        )

    def _next(self) -> Turn | None:
        if not self._set_by_user.has_room():
            return None
        firsts = (line[0] for line in self._waiting.values())
        return min(filter(_may_go, firsts), default=None)

    def _call_the_next(self) -> None:
        if turn := self._next():
            turn.called.notify()

    def _share(self, turn: Turn) -> bool:
        return not self._shared or self._shared.try_enter(self._endpoint, turn.background)


def _may_go(turn: Turn) -> bool:
    """A batch sends one call ahead, so that it finds a spent quota once and not for each row."""
    return all(
        lane.has_room() and not (turn.background and lane.awaits_first_word())
        for lane in turn.lanes.values()
    )


_gates: dict[Endpoint, Gate] = {}
_lock = threading.Lock()
_shared: Shared | None = None


def share_through(shared: Shared | None) -> None:
    global _shared
    with _lock:
        _shared = shared
        _gates.clear()


def gate_for(endpoint: Endpoint) -> Gate:
    with _lock:
        if endpoint not in _gates:
            _gates[endpoint] = Gate(endpoint, _shared)
        return _gates[endpoint]


def forget() -> None:
    """For when the user asks again, perhaps having added credit or changed plan."""
    fitting.forget()
    with _lock:
        for gate in _gates.values():
            gate.forget()


def least_seconds(calls: Iterable[tuple[Endpoint, str]], times: int = 1) -> float:
    """How long the known rates make it take to send these calls, `times` times over."""
    paced = Counter(pace for endpoint, model in calls for pace in gate_for(endpoint).paces(model))
    minutes = (math.ceil(times * number / rate) - 1 for (_, rate), number in paced.items())
    return MINUTE_S * max([0, *minutes])
