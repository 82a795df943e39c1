"""Starts, resumes, follows and reads runs. The page, the API and the command line all use this."""

import contextlib
import gc
import hashlib
import itertools
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from consensus.base.refusal import Refusal
from consensus.calls.dispatch import Dispatcher
from consensus.config.settings import Settings
from consensus.counting.blocs import NO_QUORUM
from consensus.engine.actions import Again
from consensus.engine.execution import HEARTBEAT_S, Executor
from consensus.engine.prices import Prices, prices
from consensus.engine.process import Process
from consensus.forms import truth_for
from consensus.library import Library
from consensus.modes import MODES, announce
from consensus.modes.desk import blind_pick
from consensus.modes.stages import grounding
from consensus.reading.finding import Finding
from consensus.records.describe import record_of
from consensus.records.imports import check_against_its_mode
from consensus.records.listed import in_words
from consensus.records.record import Record
from consensus.records.scores import scores_of
from consensus.requests.schema import Ask
from consensus.runs.brief import Brief
from consensus.runs.events import Resumption
from consensus.runs.export import read_export, replay
from consensus.runs.log import Entry, RunLog, begin, fold
from consensus.runs.marks import MarkChanges, Marks
from consensus.runs.state import RunState
from consensus.seating.draft import Draft, draft_of
from consensus.store import spending
from consensus.store.database import Database
from consensus.store.listing import Listed, Listing
from consensus.store.runs import Store
from llm_providers import wire

if TYPE_CHECKING:
    from consensus.records.outcomes import Outcomes

_ONE_PRESS_S = 10.0
_WARM_AFTER_S = 0.3  # the first page comes first


class Engine:
    def __init__(self, settings: Callable[[], Settings] = Settings, role: str = "") -> None:
        """`role` is WEB or WORKER for a process that stays up."""
        self.settings, now = settings, settings()
        self.database = Database(now.database, client=f"{role}{secrets.token_hex(8)}")
        self.store = Store(self.database, scores_of)
        self.listing = Listing(self.database)
        self.process = Process(self.database, now.home, role)
        self.executor = Executor(self.store, self.process, settings)

    @cached_property
    def library(self) -> Library:
        return Library(self.settings().home, self.database)

    @cached_property
    def outcomes(self) -> Outcomes:
        from consensus.records.outcomes import Outcomes

        return Outcomes(self.database)

    def draft(self, ask: Ask, settings: Settings | None = None) -> Draft:
        earlier_id = ask.follows or ask.in_place_of
        earlier = record_of(self.state(earlier_id)) if earlier_id else None
        return draft_of(ask, settings or self.settings(), self.library, earlier)

    def start(
        self, ask: Ask, *, run_id: str = "", series: str | None = None, marks: Marks | None = None
    ) -> str:
        """`series` names the batch or task that asks it, and such a run has an id set for it."""
        return self.launch(self.draft(ask), run_id, series, marks)

    def launch(self, draft: Draft, run_id: str, series: str | None, marks: Marks | None) -> str:
        brief = draft.brief
        if not brief.question:
            raise Refusal("The question is empty. Type a question or a claim.")
        if draft.refusal:
            raise draft.refusal
        MODES[brief.council.mode].prepare(brief, self.store.picks)
        state, first = begin(run_id or new_id(), brief, time.time())
        self.executor.start(state, first, marks or Marks(), series, draft.settings)
        return state.id

    def start_once(self, ask: Ask, key: str | None) -> str:
        """The same request under the same key is the same run, however often it is sent."""
        if not key:
            return self.start(ask)
        with self.executor.lock(run_id := _digest(key, ask)):
            try:
                return run_id if self.store.created_at(run_id) else self.start(ask, run_id=run_id)
            except Refusal:
                if not self.store.created_at(run_id):  # or else another process came first
                    raise
                return run_id

    def start_again(self, run_id: str, again: Again, key: str | None) -> str:
        """Even with no key, a repeat that comes hard on the first is taken for the same press."""
        ask = again(record_of(self.state(run_id)))
        for press in itertools.count() if not key else ():
            created_at = self.store.created_at(_digest(key := f"press {press}", ask))
            if not created_at or time.time() - created_at < _ONE_PRESS_S:
                break
        return self.start_once(ask, key)

    def resume(
        self,
        run_id: str,
        request: Callable[[RunState, Settings], Resumption],
        key: str | None = None,
    ) -> None:
        """Runs an ended run again from the top. Calls that finished are answered from its log."""
        with self.executor.lock(run_id):
            running, state = self.is_going(run_id), self._fold(run_id)
            request_key = key and _digest(key, request)
            if request_key and request_key in state.request_keys:
                return
            if running:
                raise Refusal("This run is still going. Wait for it, or stop it.", 409)
            resumed = request(state, self.settings())
            resumed.request_key = request_key
            self.executor.resume(run_id, resumed)

    def is_going(self, run_id: str) -> bool:
        """Recovers the run if its process has died, and then says whether it is running."""
        self.executor.recover(run_id)
        return self.executor.is_running(run_id)

    def cancel(self, run_id: str) -> None:
        self.executor.cancel(run_id)

    def close(self) -> None:
        self.process.closing = True
        self.executor.close()
        self.process.presence.leave()
        self.database.close()

    def prices(self, run_id: str, without: list[str]) -> Prices:
        self.executor.recover(run_id)
        return prices(self._fold(run_id), self.settings(), self.draft, without)

    def follow(self, run_id: str, after: int = 0) -> Iterator[list[Entry]]:
        """Batches of entries until the run's last one, with an empty batch as a heartbeat."""
        if not self.store.summary(run_id).veiled:
            yield from self.executor.entries(run_id, after)
            return
        yield blind_pick.over(self._fold(run_id))[1][after:1]
        beat_at = time.monotonic() + HEARTBEAT_S
        for _ in self.executor.entries(run_id, 0):
            if time.monotonic() > beat_at:
                beat_at += HEARTBEAT_S
                yield []
        state = self._fold(run_id)
        yield (blind_pick.over(state)[1] if state.veiled else self.store.entries(run_id))[
            max(after, 1) :
        ]

    def wait(self, run_id: str) -> None:
        for _ in self.follow(run_id):
            pass

    def finish(self, run_id: str) -> Record:
        """The record, once the run has ended."""
        self.wait(run_id)
        return record_of(self.state(run_id))

    def state(self, run_id: str) -> RunState:
        """As the user may see it."""
        self.executor.recover(run_id)
        state = self._fold(run_id)
        return blind_pick.over(state)[0] if state.veiled else state

    def record(self, run_id: str) -> Record:
        """With what the user has said of it since, and what that has taught."""
        record = record_of(self.state(run_id))
        record.marks = self.store.marks(run_id)
        if record.verdict not in (None, NO_QUORUM) and self.store.has_outcomes():
            record.earned = self.outcomes.earned(record)
        return record

    def mark(self, run_id: str, changes: Marks) -> None:
        """Changes the marks that are given; null takes one back."""
        record = record_of(self.state(run_id))
        ticks = changes.ticks if isinstance(changes, MarkChanges) else {}
        if not {*changes.came_to_pass, *ticks} <= set(record.kill_criteria):
            raise Refusal("Only the run's own kill criteria can be ticked, word for word.")
        given = changes.model_dump(exclude_unset=True, exclude={"ticks"})
        for name in ("truth", "reviewed"):
            if given.get(name) is not None:
                given[name] = truth_for(record, given[name])

        def changed(marks: Marks) -> Marks:
            marks = marks.model_copy(update=given)
            ticked = dict.fromkeys(marks.came_to_pass, True) | ticks
            marks.came_to_pass = [criterion for criterion, is_so in ticked.items() if is_so]
            return marks

        self.store.change_marks(run_id, changed, record.kind)

    def history(self, search: str = "", **paging: Any) -> list[Listed]:
        for run_id in self.store.running():
            with contextlib.suppress(Refusal):  # ended and deleted just now
                self.executor.recover(run_id)
        return [in_words(run) for run in self.listing.history(search, **paging)]

    def delete(self, run_id: str) -> None:
        self.cancel(run_id)
        run = self.store.summary(run_id)
        if not self.store.delete(run_id):
            raise Refusal("This run is still going in another process. Stop it there first.", 409)
        if run.series and run.cost_usd:
            spending.note_deleted(self.database, run.series, run.created_at, run.cost_usd)

    def import_record(self, data: Any) -> str:
        """Stores an exported run under a new id, so that nothing is ever overwritten."""
        export = read_export(data)
        check_against_its_mode(export)
        state, entries = replay(new_id(), export, announce)
        record_of(state)  # a file that can't be shown is not stored
        self.store.create(state, entries, export.marks)
        return state.id

    def ground(self, claim: str, *, online: bool) -> Finding:
        """Checks one claim outside any run."""
        brief = self.draft(Ask(question=claim, online_checks=online)).brief
        dispatcher = self.scratch(brief)
        grounding.ask(dispatcher, [brief.question], brief.council.seats)
        return grounding.findings(dispatcher.state)[brief.question]

    def scratch(self, brief: Brief) -> Dispatcher:
        """For calls that belong to no run. Its log is kept in memory alone."""
        state, first = begin(new_id(), brief, time.time())
        return Dispatcher(RunLog(state, [first], lambda *_: None, announce), self.settings())

    def warm(self) -> None:
        """Readies a server: loads the seated routes' SDKs in the background. Nothing is sent."""

        def load() -> None:
            with contextlib.suppress(Refusal):
                settings = self.settings()  # once, as a route may be removed meanwhile
                for seat in draft_of(Ask(), settings, self.library, None).brief.council.seats:
                    wire.prepare(settings.endpoints[seat.route], seat.model_id)
            if not gc.get_freeze_count():
                gc.freeze()  # or each full collection would walk all that the SDKs have loaded

        timer = threading.Timer(_WARM_AFTER_S, load)
        timer.daemon = True
        timer.start()

    def _fold(self, run_id: str) -> RunState:
        return fold(run_id, self.store.entries(run_id))


def new_id() -> str:
    return secrets.token_hex(6)


def _digest(key: str, request: object) -> str:
    return hashlib.sha256(repr((key, request)).encode()).hexdigest()[:12]
