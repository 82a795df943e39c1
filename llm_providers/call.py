"""One call to a model, on the shared thread pool: its turn, deadlines, retries and outcome."""

import math
import random
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from llm_providers import fitting, wire
from llm_providers.attempt import Attempt, whole
from llm_providers.budget import Budget
from llm_providers.contract import Citation, Endpoint, NextLeg, Request, Text, Thinking, Usage
from llm_providers.errors import ProviderError
from llm_providers.gate import Outlook, Turn, gate_for
from llm_providers.meter import Meter, Tab
from llm_providers.think_tags import ThinkTags, split_thinking
from llm_providers.transport import Line

ATTEMPTS = 4
BACKOFF_S = 0.5
RATE_LIMIT_BACKOFF_S = 2.0
_LAST_WAIT = 30  # times that, to outlast a limit that is counted by the minute
LOCAL_PATIENCE = 6  # a CPU can take many minutes to read a long prompt
_FLEX_PATIENCE = 5  # the vendors may queue such a call for a quarter of an hour
_MOST_RESENDS = 5  # each with one more setting mended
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


class Call:
    """Its owner starts it, and collects updates with `poll`; the last one is a Reply.

    `wake` is called when there is news that should not wait for the next poll. `permit` is called
    before each attempt is sent, and may raise a ProviderError to prevent it. `usual_tokens` is
    how long such a reply tends to be, which says how much of the budget is worth waiting for.
    A `background` call, such as a batch's, gives way to a person's.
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
        background: bool = False,
        wake: Callable[[], None] = lambda: None,
        permit: Callable[[], None] = lambda: None,
    ) -> None:
        self._endpoint, self._gate, self._background = endpoint, gate_for(endpoint), background
        self._wanted, self._usual_tokens = request, usual_tokens
        self._request = fitting.fit(endpoint, request, usual_tokens)
        patience = LOCAL_PATIENCE if endpoint.runs_locally(request.model) else 1
        self._timeout_s = self._time_left = timeout_s * patience
        self._idle_s = idle_timeout_s * patience
        self._wake, self._permit = wake, permit
        self._tries, self._failed_at, self._left_flex = 0.0, math.inf, False
        self._deadline: float | None = None
        self._line: Line | None = None
        self._attempts: list[Attempt] = []
        self._updates: deque[Update] = deque()
        self.has_news = False  # since the last poll, other than words
        self._over = threading.Event()
        self._ending = threading.RLock()
        self._meter = Meter(budget or Budget(math.inf), endpoint, self._request, usual_tokens)

    def start(self) -> None:
        """Make all the calls that share a budget first, so that each leaves room for the rest."""
        _pool.submit(self._run)

    @property
    def cost_usd(self) -> float | None:
        """What it should be taken to have cost, were it to end now."""
        with self._ending:
            return self._meter.cost_usd

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def poll(self) -> list[Update]:
        """What has arrived since the last poll. This is also when the total deadline is kept."""
        now, deadline, self.has_news = time.monotonic(), self._deadline, False
        attempt = self._attempts[-1] if self._attempts else Attempt()
        if deadline and attempt.finish and now > attempt.finished_at + _USAGE_GRACE_S:
            self._end(attempt.fault())  # the reply is whole, but the server stays on the line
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
            self._wake = self._permit = lambda: None  # or an error's traceback would keep its owner

    def _try_until_over(self) -> None:
        resends = 0
        while not self._over.is_set():
            tab = self._meter.reserve(self._over.is_set)
            model = self._request.model
            turn = self._gate.enter(model, self._over.is_set, background=self._background)
            if turn is None:
                return
            error, outlook = self._take(turn, tab)
            if error and self._leaves_flex(error):
                self._wanted = replace(self._wanted, flex=False)
                self._request, self._left_flex = replace(self._request, flex=False), True
                self._time_left = self._timeout_s
                self._tell(Retrying(error, 0))
            elif error and error.passing:
                self._pause(error, outlook)
            elif error and resends < _MOST_RESENDS and self._refit(error, tab):
                resends += 1
            else:
                self._end(error)

    def _take(self, turn: Turn, tab: Tab) -> tuple[ProviderError | None, Outlook | None]:
        """One attempt. The clock stops while the call waits for another turn."""
        error: ProviderError | None = ProviderError("connection", "The call was not sent")
        try:
            self._permit()
            self._deadline = deadline = time.monotonic() + self._time_left * self._patience
            error = self._attempt(turn, tab)
            self._deadline, self._time_left = None, deadline - time.monotonic()
            self._settle(error)
        finally:
            # That the cheaper tier is full says nothing of the usual one's limits.
            outlook = self._gate.leave(turn, None if error and self._leaves_flex(error) else error)
        return error, outlook

    @property
    def _patience(self) -> int:
        return _FLEX_PATIENCE if self._request.flex else 1

    def _leaves_flex(self, error: ProviderError) -> bool:
        """The vendors don't fall back to their usual tier by themselves."""
        return self._request.flex and (error.passing or error.kind in ("timeout", "request"))

    def _refit(self, error: ProviderError, tab: Tab) -> bool:
        """Mends the request, if it was turned away for one of its settings."""
        sent = replace(self._request, max_tokens=tab.limit)
        if tab.bytes_seen or not fitting.learn(self._endpoint, self._wanted, sent, error):
            return False
        self._request = fitting.fit(self._endpoint, self._wanted, self._usual_tokens)
        self._meter.fit(self._request)
        return True

    def _pause(self, error: ProviderError, outlook: Outlook | None) -> None:
        """Waits before another attempt, or raises if that would be in vain."""
        if outlook and outlook.served_at > self._failed_at:
            self._tries = 0  # others are getting through, so its own turn will come
        self._failed_at = time.monotonic()
        # A 429 beside our other calls narrows the gate, so it costs the call only a little.
        self._tries += 0.25 if outlook and outlook.crowded else 1
        asked = error.retry_after
        wait = self._backoff(outlook) if asked is None else asked + random.uniform(0, BACKOFF_S / 2)
        self._time_left -= wait
        if self._time_left <= 0 and asked:
            error.cause += f" (it asks for a wait of {asked:.0f} s, past the deadline)"
        if self._tries >= ATTEMPTS or self._time_left <= 0:
            raise error
        self._tell(Retrying(error, max(wait, outlook.opens_in_s if outlook else 0)))
        self._over.wait(wait)

    def _backoff(self, outlook: Outlook | None) -> float:
        alone = outlook is not None and not outlook.crowded
        if outlook and alone and outlook.by_the_minute and self._tries >= ATTEMPTS - 1:
            return RATE_LIMIT_BACKOFF_S * _LAST_WAIT
        base = RATE_LIMIT_BACKOFF_S if alone else BACKOFF_S
        return base * 2.0 ** max(0, int(self._tries) - 1) * random.uniform(0.75, 1.25)

    def _attempt(self, turn: Turn, tab: Tab) -> ProviderError | None:
        attempt = Attempt(tab)
        with self._ending:
            if self._over.is_set():
                return ProviderError("connection", "The call was cancelled")
            self._meter.open(tab)
            self._attempts.append(attempt)
            idle_s = self._idle_s * self._patience
            self._line = line = Line(self._endpoint, idle_s, partial(self._gate.hear, turn))
        self._tell(Sent())
        try:
            with line:
                if not self._over.is_set():
                    self._read(attempt)
        except ProviderError as error:
            hung_up_late = error.kind in ("connection", "timeout")
            if not attempt.finish or (attempt.finish.reason == "stop" and not hung_up_late):
                return error
        return attempt.fault()

    def _read(self, attempt: Attempt) -> None:
        tags = ThinkTags()
        request = replace(self._request, max_tokens=attempt.tab.limit)
        for piece in wire.adapter(self._endpoint.route).stream(self._endpoint, request):
            if self._over.is_set():
                return
            attempt.take(piece)
            if isinstance(piece, Text) and not tags.is_past_all_markup:
                self._updates.extend(tags.feed(piece.text))
            elif isinstance(piece, (Text, Thinking)):
                self._updates.append(piece)
            elif isinstance(piece, NextLeg):
                self._permit()
                self._meter.extend(attempt.tab)

    def _tell(self, update: Update) -> None:
        if not self._over.is_set():
            self._updates.append(update)
            self.has_news = True

    def _end(self, error: ProviderError | None) -> None:
        with self._ending:
            if self._over.is_set():
                return
            self._settle(error)
            reply = self._reply(error and error.without(self._endpoint.key))
            self._over.set()
            self._updates.append(reply)
            self.has_news = True
        self.cancel()
        self._wake()

    def _settle(self, error: ProviderError | None = None) -> None:
        """A request that was turned away is not billed, even where the stream said so."""
        attempt = self._attempts[-1] if self._attempts else Attempt()
        turned_away = error and error.kind not in ("connection", "timeout", "server")
        taken = self._line and self._line.taken and not turned_away
        billed = bool(taken or attempt.finish or attempt.tab.usage or attempt.tab.bytes_seen)
        with self._ending:
            self._meter.settle(billed=billed, whole=attempt.finish is not None)

    def _reply(self, error: ProviderError | None) -> Reply:
        spoke = [attempt for attempt in self._attempts if attempt.size]
        last = spoke[-1] if spoke else Attempt()
        text, inline = split_thinking(whole(last.text))
        usages = [attempt.tab.usage for attempt in self._attempts if attempt.tab.usage]
        notes = fitting.differences(self._wanted, self._request) if spoke else []
        if spoke and self._left_flex:
            notes.append("The half-price tier did not serve it, so it cost the full price.")
        if last.found and not last.cited:
            notes.append("It cited nothing, so its sources are all that its search found.")
        return Reply(
            text=text.strip(),
            thinking=(whole(last.thinking) + inline).strip(),
            citations=tuple((last.cited or last.found).values()),
            usage=usages[-1] if usages else Usage(),
            cost_usd=self._meter.cost_usd,
            cost_estimated=self._meter.estimated,
            notes=tuple(notes),
            error=error,
        )
