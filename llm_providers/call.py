"""One call to a model, on the shared thread pool: its turn, deadlines, retries and outcome."""

import math
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from llm_providers import wire
from llm_providers.budget import Budget
from llm_providers.contract import (
    Citation,
    Endpoint,
    Finish,
    NextLeg,
    Request,
    Text,
    Thinking,
    Usage,
)
from llm_providers.errors import ProviderError
from llm_providers.gate import gate_for
from llm_providers.meter import Meter, Tab
from llm_providers.think_tags import ThinkTags, split_thinking
from llm_providers.tokens import encoded
from llm_providers.transport import Line

ATTEMPTS = 4
BACKOFF_S = 0.5
RATE_LIMIT_BACKOFF_S = 2.0
LOCAL_PATIENCE = 6  # a CPU can take many minutes to read a long prompt
LONGEST_REPLY = 1_000_000
_USAGE_GRACE_S = 2.0

_pool = ThreadPoolExecutor(max_workers=2048, thread_name_prefix="model-call")


@dataclass(frozen=True)
class Sent:
    """The call has had its turn, and its clocks are running."""


@dataclass(frozen=True)
class Retrying:
    error: ProviderError
    wait_s: float


@dataclass(frozen=True)
class Reply:
    """The outcome. With an `error`, the rest is what arrived before it."""

    text: str = ""
    thinking: str = ""
    citations: tuple[Citation, ...] = ()
    usage: Usage = field(default_factory=Usage)
    cost_usd: float | None = None
    cost_estimated: bool = False  # an attempt did not report what it used
    notes: tuple[str, ...] = ()  # for the user, such as a setting that was not sent
    error: ProviderError | None = None


Update = Sent | Text | Thinking | Retrying | Reply


@dataclass
class _Attempt:
    tab: Tab = field(default_factory=lambda: Tab(None))
    text: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    citations: dict[str, Citation] = field(default_factory=dict)
    finish: Finish | None = None
    finished_at: float = 0.0


class Call:
    """Starts at once. Its owner collects updates with `poll`; the last one is a Reply.

    `wake` is called when there is news that should not wait for the next poll. `permit` is called
    before each attempt is sent, and may raise a ProviderError to prevent it. `usual_tokens` is
    how long such a reply tends to be, which says how much of the budget is worth waiting for.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        request: Request,
        *,
        timeout_s: float = 600,
        idle_timeout_s: float = 180,
        budget: Budget | None = None,
        usual_tokens: int = 1000,
        wake: Callable[[], None] = lambda: None,
        permit: Callable[[], None] = lambda: None,
    ) -> None:
        route = endpoint.route
        self._endpoint = endpoint
        self._request = replace(
            request,
            max_tokens=request.max_tokens or route.max_tokens,
            temperature=request.temperature if route.takes_temperature else None,
            search=request.search and wire.can_search(route, request.model),
        )
        patience = LOCAL_PATIENCE if endpoint.runs_locally(request.model) else 1
        self._timeout_s = self._time_left = timeout_s * patience
        self._idle_s = idle_timeout_s * patience
        self._wake, self._permit = wake, permit
        self._deadline: float | None = None
        self._line: Line | None = None
        self._attempts: list[_Attempt] = []
        self._updates: deque[Update] = deque()
        self._over = threading.Event()
        self._ending = threading.RLock()
        self._meter = Meter(budget or Budget(math.inf), endpoint, self._request, usual_tokens)
        _pool.submit(self._run)

    @property
    def cost_usd(self) -> float | None:
        """What it should be taken to have cost, were it to end now."""
        with self._ending:
            return self._meter.cost_usd

    def poll(self) -> list[Update]:
        """What has arrived since the last poll. This is also when the total deadline is kept."""
        now, deadline = time.monotonic(), self._deadline
        attempt = self._attempts[-1] if self._attempts else _Attempt()
        if deadline and attempt.finish and now > attempt.finished_at + _USAGE_GRACE_S:
            self._end(_fault_in(attempt))  # the reply is whole, but the server stays on the line
        elif deadline and now > deadline:
            self._end(ProviderError("timeout", f"No full reply came in {self._timeout_s:g} s"))
        return [self._updates.popleft() for _ in range(len(self._updates))]

    def cancel(self) -> None:
        """Hangs up. No Reply follows, unless one was already waiting to be polled."""
        with self._ending:
            self._over.set()
        if line := self._line:
            line.hang_up()

    def _run(self) -> None:
        try:
            wire.check(self._endpoint, self._request.model)
            wire.prepare(self._endpoint, self._request.model)
            self._try_until_over()
        except ProviderError as error:
            self._end(error)
        except Exception as error:  # a bug of ours must not leave a seat waiting for ever
            failure = ProviderError("request", f"{type(error).__name__}: {error}")
            self._end(failure.without(self._endpoint.key))
        finally:
            self._settle()

    def _try_until_over(self) -> None:
        gate, tries = gate_for(self._endpoint), 0
        while True:
            tab = self._meter.reserve(self._over.is_set)
            if not gate.enter(self._over.is_set):
                return
            error = None
            try:
                self._permit()
                self._deadline = deadline = time.monotonic() + self._time_left
                error = self._attempt(tab)
                self._deadline = None  # the clock stops while the call waits for another turn
                if error is None or not error.passing:
                    self._end(error)
                    return
                self._settle(error)
            finally:
                limited = error is not None and error.kind == "rate_limit"
                crowded = gate.leave(rate_limited=limited)
            # A 429 beside our other calls narrows the gate, so it costs the call only a little.
            tries += 1 if crowded else 4
            base = RATE_LIMIT_BACKOFF_S if limited and not crowded else BACKOFF_S
            backoff = base * 2 ** max(0, tries // 4 - 1) * random.uniform(0.75, 1.25)
            asked = error.retry_after
            wait = backoff if asked is None else asked + random.uniform(0, BACKOFF_S / 2)
            self._time_left = deadline - time.monotonic() - wait
            if self._time_left <= 0 and asked:
                error.cause += f" (it asks for a wait of {asked:.0f} s, past the deadline)"
            if tries >= ATTEMPTS * 4 or self._time_left <= 0:
                raise error
            self._tell(Retrying(error, wait))
            self._over.wait(wait)

    def _attempt(self, tab: Tab) -> ProviderError | None:
        attempt = _Attempt(tab)
        with self._ending:
            if self._over.is_set():
                return None
            self._meter.open(tab)
            self._attempts.append(attempt)
            self._line = line = Line(self._endpoint, self._idle_s)
        self._tell(Sent())
        try:
            with line:
                if not self._over.is_set():
                    self._read(attempt)
        except ProviderError as error:
            hung_up_late = error.kind in ("connection", "timeout")
            if not attempt.finish or (attempt.finish.reason == "stop" and not hung_up_late):
                return error
        return _fault_in(attempt)

    def _read(self, attempt: _Attempt) -> None:
        tags, size = ThinkTags(), 0
        request = replace(self._request, max_tokens=attempt.tab.limit)
        for piece in wire.adapter(self._endpoint.route).stream(self._endpoint, request):
            if self._over.is_set():
                return
            if isinstance(piece, Text | Thinking):
                size += len(piece.text)
                attempt.tab.bytes_seen += len(encoded(piece.text))
            if isinstance(piece, Text):
                attempt.text.append(piece.text)
                self._updates.extend(tags.feed(piece.text))
            elif isinstance(piece, Thinking):
                attempt.thinking.append(piece.text)
                self._updates.append(piece)
            elif isinstance(piece, Citation):
                attempt.citations.setdefault(piece.url, piece)
            elif isinstance(piece, Usage):
                attempt.tab.usage = piece
            elif isinstance(piece, NextLeg):
                self._permit()
                self._meter.extend(attempt.tab)
            elif not attempt.finish or attempt.finish.reason == "stop":
                attempt.finished_at, attempt.finish = time.monotonic(), piece
            if size > LONGEST_REPLY:
                raise ProviderError("truncated", f"The reply passed {LONGEST_REPLY:,} characters")

    def _tell(self, update: Update) -> None:
        if not self._over.is_set():
            self._updates.append(update)

    def _end(self, error: ProviderError | None) -> None:
        with self._ending:
            if self._over.is_set():
                return
            self._settle(error)
            reply = self._reply(error and error.without(self._endpoint.key))
            self._over.set()
            self._updates.append(reply)
        self.cancel()
        self._wake()

    def _settle(self, error: ProviderError | None = None) -> None:
        """A request that was turned away is not billed, even where the stream said so."""
        attempt = self._attempts[-1] if self._attempts else _Attempt()
        turned_away = error and error.kind not in ("connection", "timeout", "server")
        taken = self._line and self._line.taken and not turned_away
        billed = bool(taken or attempt.finish or attempt.tab.usage or attempt.tab.bytes_seen)
        with self._ending:
            self._meter.settle(billed=billed, whole=attempt.finish is not None)

    def _reply(self, error: ProviderError | None) -> Reply:
        spoke = [attempt for attempt in self._attempts if attempt.text or attempt.thinking]
        last = spoke[-1] if spoke else _Attempt()
        text, inline = split_thinking(whole(last.text))
        usages = [attempt.tab.usage for attempt in self._attempts if attempt.tab.usage]
        return Reply(
            text=text.strip(),
            thinking=(whole(last.thinking) + inline).strip(),
            citations=tuple(last.citations.values()),
            usage=usages[-1] if usages else Usage(),
            cost_usd=self._meter.cost_usd,
            cost_estimated=self._meter.estimated,
            error=error,
        )


def whole(parts: Iterable[str]) -> str:
    """Joins deltas, which may have been cut between the halves of a surrogate pair."""
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _fault_in(attempt: _Attempt) -> ProviderError | None:
    """A reply counts only if it finished properly and said something."""
    finish = attempt.finish
    said_something = bool(split_thinking("".join(attempt.text))[0].strip())
    if finish is None:
        return ProviderError("connection", "The stream ended before the reply finished")
    if finish.reason == "refused":
        return ProviderError("refused", f"The model refused: {finish.detail or 'no reason given'}")
    if finish.reason == "length" and attempt.tab.lowered:
        room = f"{attempt.tab.limit:,} tokens"
        return ProviderError("budget", f"The budget left room for {room}, and the reply was longer")
    if finish.reason == "length" and said_something:
        return ProviderError("truncated", "The reply was cut off at the output limit")
    if finish.reason == "length":
        return ProviderError("truncated", "The output limit was spent on thinking, with no answer")
    return None if said_something else ProviderError("empty", "The model gave an empty answer")
