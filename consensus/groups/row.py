"""One run of a group, from its share of the budget to its end."""

import json
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from consensus.engine.actions import Resume
from consensus.groups.group import Group
from consensus.runs.log import Entry
from consensus.runs.marks import Marks
from consensus.runs.state import RunState
from consensus.seating.draft import Draft

LIMITS = {"max_tokens", "timeout_s", "idle_timeout_s"}  # raising one lets a failed seat finish
_IDLE_AFTER_S = 0.2  # longer than the gap between two stages
_CALL_ENDS = ("call.finished", "call.failed")


@dataclass(eq=False, slots=True)
class Row:
    run_id: str
    question: str
    marks: Marks
    paid_usd: float | None  # None until it has a run
    missing: Sequence[str]  # the seats that failed, if it has ended before
    grant_usd: float = 0
    draft: Draft | None = None  # once its turn has come
    without_shortcut: bool = False
    _idle_since: float = math.inf

    @property
    def is_idle(self) -> bool:
        """Some seats have answered, and the rest only wait for a rate limit."""
        return time.monotonic() - self._idle_since > _IDLE_AFTER_S

    def ask(self, group: Group, draft: Draft) -> RunState:
        """Asks what it lacks, spending no more than its grant."""
        engine, self._idle_since = group.engine, math.inf
        if self.paid_usd is None:
            group.start(draft, self.grant_usd, self.run_id, self.marks)
        else:
            limits = draft.brief.council.model_dump(include=LIMITS)
            limits["budget_usd"] = self.paid_usd + self.grant_usd
            engine.resume(self.run_id, Resume(**limits, without_shortcut=self.without_shortcut))
        here = engine.executor.live(self.run_id)
        self._watch(engine.executor.entries(self.run_id, 0))
        return here.state if here and here.log.is_whole else engine.state(self.run_id)

    def added_cost(self, state: RunState) -> float:
        return (state.cost_usd or 0) - (self.paid_usd or 0)

    def _watch(self, batches: Iterable[list[Entry]]) -> None:
        """Follows the run to its end."""
        speaking, heard = set[str](), False
        for entries in batches:
            if entries and entries[-1].type == "run.finished":
                continue
            for entry in entries:
                if entry.type == "call.started":
                    speaking.add(json.loads(entry.data)["seat"])
                elif entry.type in (*_CALL_ENDS, "call.retrying"):
                    speaking.discard(json.loads(entry.data)["seat"])
                    heard |= entry.type in _CALL_ENDS
                elif entry.type == "run.resumed":
                    speaking, heard = set(), False
            idle = heard and not speaking
            self._idle_since = min(self._idle_since, time.monotonic()) if idle else math.inf
