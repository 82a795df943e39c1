"""The one routine that asks seats, for every stage of every mode.

Calls run on the thread pool. The run's own thread collects what they bring and writes the log.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from consensus.calls.availability import obstacle
from consensus.calls.estimate import MORE_THINKING
from consensus.calls.prompts import Prompt
from consensus.calls.replies import ending_event, failure_of, progress_events
from consensus.config.settings import Settings
from consensus.runs import events
from consensus.runs.brief import Seated
from consensus.runs.events import CallKey, Reading, Status
from consensus.runs.log import RunLog
from consensus.runs.state import OPEN
from llm_providers import crowd, gate
from llm_providers.budget import Budget
from llm_providers.call import Call, Reply, Retrying, Sent
from llm_providers.contract import Request
from llm_providers.errors import ProviderError
from llm_providers.traits import traits_named

BATCH_S = 0.04
_UNWATCHED_S = 1.0  # how often the words of a background run are logged
_SETTINGS_S = 0.02  # calls that leave together share one look at the files
_THINKING_RESTATED = 8000  # characters, from its end
_logger = logging.getLogger(__name__)


class Stopped(Exception):  # noqa: N818
    """Unwinds a mode that can't go on until the user resumes it."""


@dataclass(frozen=True)
class Job:
    stage: str
    round: int
    seat: Seated
    prompt: Callable[[], Prompt]  # built when it is sent, as it may hold a large document
    read: Callable[[str], Reading | None] | None = None
    restate: Callable[[str], Prompt] | None = None  # asks once more, if `read` finds nothing
    is_flawed: Callable[[Any], bool] | None = None  # then too; the flawed reading is the fallback
    search: bool = False
    subject: str | None = None
    shown: Sequence[str] = ()
    usual_tokens: int = 900  # of such a reply, with its thinking
    easy: bool = False  # it takes little thought, whatever the council's effort

    @property
    def key(self) -> CallKey:
        return CallKey(self.stage, self.round, self.seat.id)


class Dispatcher:
    def __init__(self, log: RunLog, settings: Settings, *, background: bool = False) -> None:
        """The calls of a `background` run, such as a batch's row, give way to a person's."""
        self._background = background
        self.log, self.state, self._settings = log, log.state, settings
        self.stopped_as: Status | None = None
        if self.state.calls and not background:
            gate.forget()  # whoever resumes a run may have added credit since
        # A call that is still open was another process's, which died. It was paid for too.
        spent = sum(call.cost_usd or 0 for call in self.state.calls)
        self._budget = Budget(self.state.brief.council.budget_usd, spent)
        self._flying: dict[Call, Job] = {}
        self._queued: set[CallKey] = set()
        self._news = threading.Event()
        self._words_due_at, self._settings_due_at = time.monotonic() + _UNWATCHED_S, 0.0

    @property
    def settings(self) -> Settings:
        """As they are now, so that going offline holds for a run that is under way."""
        if (now := time.monotonic()) > self._settings_due_at:
            self._settings = self._settings.current()
            self._settings_due_at = now + _SETTINGS_S
        return self._settings

    def ask(self, jobs: Sequence[Job], *, hurry: bool = False) -> None:
        """Asks whatever the log can't already answer, and waits for it.

        In a hurry, it returns once two thirds are in and half as long again has passed. The rest
        go on streaming.
        """
        due = self.queue(jobs)
        self.send(due)
        began, closes_at = time.monotonic(), math.inf
        hurry = hurry and len(due) == len(jobs)  # a retry is what the user is waiting for

        def patience_s() -> float:
            nonlocal closes_at
            statuses = [turn.status if (turn := self.state.turn(j.key)) else None for j in jobs]
            out = [job.seat for job, status in zip(jobs, statuses, strict=True) if status in OPEN]
            now = time.monotonic()
            if hurry and statuses.count("done") >= 2 * len(out):
                closes_at = min(closes_at, now + (now - began) / 2)
            if any(map(self._waits_its_turn, out)):
                return math.inf
            return closes_at - now if out else 0

        self.wait(patience_s)
        self.require_ended(jobs)

    def queue(self, jobs: Iterable[Job]) -> list[Job]:
        """Marks the jobs that still need asking as waiting, and returns them."""
        due = [job for job in map(self._next_step, jobs) if self._is_due(job.key)]
        self._queued.update(job.key for job in due)
        for (stage, round_, subject), group in groupby(
            due, lambda j: (j.stage, j.round, j.subject)
        ):
            shown = {job.seat.id: list(job.shown) for job in group}
            self.log.append(
                events.StageStarted(
                    stage=stage,
                    round=round_,
                    subject=subject,
                    seats=list(shown),
                    shown={seat: answers for seat, answers in shown.items() if answers},
                )
            )
        return due

    def send(self, jobs: Iterable[Job]) -> None:
        # Nothing is paid for unless the store works, as it just has for a row that is beginning.
        if not self._background or any(call.status != "waiting" for call in self.state.calls):
            self.log.flush()
        ready, self._settings_due_at = {}, 0
        for job in sorted(jobs, key=lambda job: not traits_named(job.seat.model).thinks_long):
            if self.stopped_as:
                raise Stopped
            with self._failing_alone(job):
                ready[self._call(job)] = job
        self._flying |= ready
        for call in ready:
            call.start()

    def skip(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self.log.append(events.CallSkipped(**job.key._asdict()))

    def wait(self, patience_s: Callable[[], float] = lambda: math.inf) -> None:
        """Logs what arrives until every call has ended, or patience has run out."""
        while self._flying and (left := patience_s()) > 0:
            self._news.wait(min(BATCH_S + crowd.pause_s(), left))
            self._news.clear()
            if self.stopped_as:
                raise Stopped
            self._collect()
            if self._flying or not self._background:  # or else with whatever comes next
                self.log.flush()

    def aside[Found](self, work: Callable[[], Found]) -> Found:
        """Does slow work that is not a model's, without making Stop wait for it."""
        self.log.flush()
        pool = ThreadPoolExecutor(1)
        future = pool.submit(work)
        pool.shutdown(wait=False)
        future.add_done_callback(lambda _: self._news.set())
        while not future.done():
            self._news.wait(BATCH_S)
            self._news.clear()
            if self.stopped_as:
                raise Stopped
        return future.result()

    def require_ended(self, jobs: Iterable[Job]) -> None:
        """Retrying one seat of a stopped run leaves the others stopped, and so the run as well."""
        turns = (self.state.turn(job.key) for job in jobs)
        if any(turn and turn.status == "cancelled" for turn in turns):
            raise Stopped

    def stop(self, status: Status) -> None:
        """May be called from any thread."""
        self.stopped_as = status
        self._news.set()

    def hang_up(self) -> None:
        """Ends every call, keeping what each has brought."""
        self.stopped_as = self.stopped_as or "cancelled"
        for call in self._flying:
            call.cancel()
        self._collect()
        for call, job in self._flying.items():
            if call.cost_usd:
                self.log.append(events.CallText(**job.key._asdict(), cost_usd=call.cost_usd))
        self._flying = {}  # they point back here, which would keep the run in memory

    def _call(self, job: Job) -> Call:
        self._permit(job.seat)
        council, prompt = self.state.brief.council, job.prompt()
        effort = "low" if job.easy else council.effort
        request = Request(
            job.seat.model_id,
            prompt.messages,
            prompt.system or None,
            max_tokens=council.max_tokens,
            temperature=council.temperature,
            effort=None if effort == "default" else effort,
            search=job.search and job.seat.searches,
            flex=council.flex,
            rereads=council.rereads and job.stage in ("answer", "revise"),
            grammar=prompt.grammar,
            schema=prompt.schema,
        )
        return Call(
            self.settings.endpoints[job.seat.route],
            request,
            timeout_s=council.timeout_s,
            idle_timeout_s=council.idle_timeout_s,
            budget=self._budget,
            usual_tokens=job.usual_tokens + (0 if job.easy else MORE_THINKING[job.seat.effort]),
            background=self._background,
            wake=self._wake,
            permit=partial(self._permit, job.seat),
        )

    def _wake(self) -> None:
        """Replies wait a moment for one another if nobody watches, or if the processor is full."""
        if not (self._background or crowd.pause_s()) or all(
            call.is_over for call in list(self._flying)
        ):
            self._news.set()

    def _permit(self, seat: Seated) -> None:
        if error := obstacle(seat.model, self.settings):
            raise error

    @contextmanager
    def _failing_alone(self, job: Job, cost_usd: float | None = None) -> Iterator[None]:
        """Whatever goes wrong with one seat's prompt or reply leaves the other seats be."""
        try:
            yield
        except Exception as found:
            if not isinstance(found, ProviderError):
                _logger.exception("Seat %s of run %s failed", job.seat.id, self.state.id)
                cause = f"Consensus could not handle this call ({type(found).__name__})"
                found = ProviderError("unreadable", cause)
            failure = failure_of(found)
            self.log.append(
                events.CallFailed(**job.key._asdict(), cost_usd=cost_usd, error=failure)
            )

    def _waits_its_turn(self, seat: Seated) -> bool:
        """Local models queue behind one another, so they are never left behind as late."""
        endpoint = self._settings.endpoints.get(seat.route)
        return bool(endpoint and endpoint.runs_locally(seat.model_id))

    def _is_due(self, key: CallKey) -> bool:
        call = self.state.latest.get(key)
        if key in self._queued:
            return False
        if call is None or call.status in ("skipped", *OPEN):  # open, if its worker died
            return True
        return call.status != "done" and self.state.is_retried(key)

    def _next_step(self, job: Job) -> Job:
        call = self.state.latest.get(job.key)
        if not (call and call.unreadable and job.restate):
            return job
        return replace(
            job,
            stage=job.key.restated.stage,
            prompt=partial(job.restate, call.text or call.thinking[-_THINKING_RESTATED:]),
            is_flawed=None,
            restate=None,
            search=False,
        )

    def _collect(self) -> None:
        wants_words = not self._background or bool(self.stopped_as)
        if time.monotonic() > self._words_due_at:
            wants_words, self._words_due_at = True, time.monotonic() + _UNWATCHED_S
        with self.log.counting_once():
            for call, job in list(self._flying.items()):
                if not ((wants_words or call.has_news) and (updates := call.poll())):
                    continue
                reply = updates[-1]
                if isinstance(reply, Reply) and self._background:  # which has all the words
                    updates = [u for u in updates if isinstance(u, Sent | Retrying)]
                for event in progress_events(job.key, updates, call.cost_usd):
                    self.log.append(event)
                if isinstance(reply, Reply):
                    del self._flying[call]
                    self._finish(job, reply)

    def _finish(self, job: Job, reply: Reply) -> None:
        with self._failing_alone(job, reply.cost_usd):
            reading = job.read(reply.text) if job.read and not reply.error else None
            flawed = reading is None or (job.is_flawed and job.is_flawed(reading))
            unreadable = bool(job.read and not reply.error and flawed)
            if job.restate and reply.thinking and reply.error and reply.error.kind == "empty":
                reply, unreadable = replace(reply, error=None), True  # it answered as it thought
            if unreadable and not job.restate:
                error = ProviderError(
                    "unreadable", "The reply was not in the form that was asked for"
                )
                reply = replace(reply, error=error)
            self.log.append(ending_event(job.key, reply, reading, unreadable=unreadable))
        if self.state.latest[job.key].unreadable:
            again = self.queue([job])
            if not self.stopped_as:
                self.send(again)
