"""The one routine that asks seats, for every stage of every mode.

Calls run on the thread pool. The run's own thread collects what they bring and writes the log.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from consensus.council import Seated
from consensus.prompts import Prompt
from consensus.reachable import obstacle
from consensus.runs import events
from consensus.runs.events import CallKey, Failure, Reading, Status
from consensus.runs.log import RunLog
from consensus.runs.state import OPEN
from consensus.settings import Settings
from consensus.text import dollars
from llm_providers.call import Call, Reply, Retrying, Sent, whole
from llm_providers.contract import Request, Text, Thinking
from llm_providers.errors import ProviderError
from llm_providers.transport import crowd_pause_s

BATCH_S = 0.04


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

    @property
    def key(self) -> CallKey:
        return CallKey(self.stage, self.round, self.seat.id)


class Asker:
    def __init__(self, log: RunLog, settings: Settings) -> None:
        self.log, self.state, self.settings = log, log.state, settings
        self.stopped_as: Status | None = None
        self._spent_before = self.state.cost_usd or 0.0
        self._sent: list[Call] = []
        self._flying: dict[Call, Job] = {}
        self._queued: set[CallKey] = set()
        self._news = threading.Event()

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
        self.log.flush()  # nothing is paid for unless the store works
        council = self.state.brief.council
        for job in jobs:
            if self.stopped_as:
                raise Stopped
            if error := obstacle(job.seat.model, self.settings):
                self._finish(job, Reply(error=error))
                continue
            prompt, endpoint = job.prompt(), self.settings.endpoints[job.seat.route]
            request = Request(
                job.seat.model_id,
                prompt.user,
                prompt.system or None,
                max_tokens=council.max_tokens,
                temperature=council.temperature,
                search=job.search and job.seat.searches,
                grammar=prompt.grammar,
                schema=prompt.schema,
            )
            call = Call(
                endpoint,
                request,
                timeout_s=council.timeout_s,
                idle_timeout_s=council.idle_timeout_s,
                wake=self._news.set,
                permit=partial(
                    self._check_budget, endpoint.is_free(request.model) and not request.search
                ),
            )
            self._sent.append(call)
            self._flying[call] = job

    def skip(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self.log.append(events.CallSkipped(**job.key._asdict()))

    def wait(self, patience_s: Callable[[], float] = lambda: math.inf) -> None:
        """Logs what arrives until every call has ended, or patience has run out."""
        while self._flying and (left := patience_s()) > 0:
            self._news.wait(min(BATCH_S + crowd_pause_s(), left))
            self._news.clear()
            if self.stopped_as:
                raise Stopped
            self._collect()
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
        # They point back here, which would keep the run in memory.
        self._sent, self._flying = [], {}

    def _waits_its_turn(self, seat: Seated) -> bool:
        """Local models queue behind one another, so they are never left behind as late."""
        return self.settings.endpoints[seat.route].runs_locally(seat.model_id)

    def _is_due(self, key: CallKey) -> bool:
        call, again = self.state.latest.get(key), self.state.resumed.seats
        if key in self._queued:
            return False
        if call is None or call.status in ("skipped", *OPEN):  # open, if its worker died
            return True
        return call.status != "done" and (again is None or key.seat in again)

    def _next_step(self, job: Job) -> Job:
        call = self.state.latest.get(job.key)
        if not (call and call.unreadable and job.restate):
            return job
        return replace(
            job,
            stage=job.key.restated.stage,
            prompt=partial(job.restate, call.text),
            is_flawed=None,
            restate=None,
            search=False,
        )

    def _check_budget(self, free: bool) -> None:
        budget = self.state.brief.council.budget_usd
        spent = self._spent_before + sum(call.cost_usd or 0 for call in self._sent)
        if spent >= budget and not free:
            raise ProviderError("budget", f"The budget of {dollars(budget)} is spent")

    def _collect(self) -> None:
        for call, job in list(self._flying.items()):
            key: dict[str, Any] = job.key._asdict()
            for is_delta, run in groupby(call.poll(), lambda u: isinstance(u, Text | Thinking)):
                updates = list(run)
                if is_delta:
                    text = whole(u.text for u in updates if isinstance(u, Text))
                    thinking = whole(u.text for u in updates if isinstance(u, Thinking))
                    self.log.append(events.CallText(**key, text=text, thinking=thinking))
                    continue
                for update in updates:
                    if isinstance(update, Sent):
                        self.log.append(events.CallStarted(**key))
                    elif isinstance(update, Retrying):
                        error, wait_s = _failure(update.error), round(update.wait_s, 2)
                        self.log.append(events.CallRetrying(**key, error=error, wait_s=wait_s))
                    elif isinstance(update, Reply):
                        del self._flying[call]
                        self._finish(job, update)

    def _finish(self, job: Job, reply: Reply) -> None:
        output: dict[str, Any] = job.key._asdict() | {
            "text": reply.text,
            "thinking": reply.thinking,
            "citations": [
                asdict(c) for c in reply.citations if c.url.startswith(("http://", "https://"))
            ],
            "input_tokens": reply.usage.input_tokens or None,
            "output_tokens": reply.usage.output_tokens or None,
            "cost_usd": reply.cost_usd,
        }
        error = reply.error
        reading = job.read(reply.text) if job.read and not error else None
        flawed = reading is None or (job.is_flawed and job.is_flawed(reading))
        unreadable = bool(job.read and not error and flawed)
        if unreadable and not job.restate:
            error = ProviderError("unreadable", "The reply was not in the form that was asked for")
        if error:
            self.log.append(events.CallFailed(**output, error=_failure(error)))
            return
        self.log.append(events.CallFinished(**output, reading=reading, unreadable=unreadable))
        if unreadable:
            again = self.queue([job])
            if not self.stopped_as:
                self.send(again)


def _failure(error: ProviderError) -> Failure:
    return Failure(kind=error.kind, message=whole([error.message]))
