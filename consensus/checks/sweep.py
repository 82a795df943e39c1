"""One pass through a check. A stretch's claims are put to the vote as soon as it has been read."""

from functools import partial

from consensus.checks.check import Check, Checks, Draft, claim_in, researching, to_read, to_vote
from consensus.checks.result import result_of
from consensus.groups.group import Standing
from consensus.groups.row import Row
from consensus.groups.sweep import Sweep
from consensus.modes import reader
from consensus.requests.schema import Ask
from consensus.runs.marks import Marks
from consensus.runs.state import RunState
from consensus.store.leases import Lease
from llm_providers.budget import Need

_AT_ONCE, _IF_LOCAL = 32, 2
_READERS_AT_ONCE = 12  # the rest of the room is for votes, so that marks appear from the start
_STAND_INS = (10, 40)  # times a reading's estimate, as whoever stands in may be far dearer


class CheckSweep(Sweep[Check]):
    noun = "run"

    def __init__(self, checks: Checks, lease: Lease) -> None:
        super().__init__(checks, lease)
        self.at_once = _IF_LOCAL if self.item.local else _AT_ONCE
        self._checks = checks
        self._draft, self._sources = checks.drafts.get(lease.name), checks.sources.get(lease.name)
        self._standing = Standing({}, {}, set(), set())
        self._stretches: dict[str, int] = {}  # by run, those still to be read
        self._queued: set[str] = set()
        self._researched: set[str] = set()

    def run(self) -> str | None:
        problem = super().run()
        outcome = result_of(self._checks, self.item).outcome
        self._checks.stored.change(
            self.item.id, lambda c: c.model_copy(update={"outcome": outcome})
        )
        return problem

    def load(self, standing: Standing) -> None:
        self._standing = standing
        for index, (first, after) in enumerate(self._draft.stretches):
            if all(s.read in ("done", "skipped") for s in self._draft.sentences[first:after]):
                continue
            self._stretches[run_id := f"{self.item.id}-read-{index + 1}"] = index
            if run_id in standing.whole and self._draft.sentences[first].read == "due":
                self._note(self.engine.state(run_id))  # its process died just as it was read
        self._queue()

    def request(self, row: Row) -> Ask:
        if row.run_id in self._stretches:
            return to_read(self.item, row.question)
        council = self.item.council
        if row.run_id in self._researched:
            council = researching(council, self.item.searchers)
        return to_vote(council, row.question, self._sources)

    def need(self, row: Row) -> Need:
        estimate = self.estimate(row)
        if row.run_id in self._stretches:
            return Need(estimate, *(times * estimate for times in _STAND_INS))
        unread = (self._draft.stretches[index] for index in self._stretches.values())
        expected = len(self.due) + sum(after - first for first, after in unread)
        held = [other.grant_usd for other in self.open.values()]
        return self.shares.for_a_claim(estimate, min(expected, self.at_once), held)

    def learn_from(self, row: Row, state: RunState) -> None:
        if row.run_id in self._stretches:
            self._note(state)
            self._queue()

    def _note(self, state: RunState) -> None:
        index = self._stretches.pop(state.id)
        if state.status in ("finished", "failed"):
            self._draft = self._checks.edit(self.item.id, partial(self._fill_in, index, state))

    def _fill_in(self, index: int, state: RunState, draft: Draft) -> None:
        found = reader.found_in(state.calls)
        last = max(state.calls, key=lambda call: call.queued_at, default=None)
        cause = state.error or (last.error.message if last and last.error else None)
        for place in range(*draft.stretches[index]):
            sentence = draft.sentences[place]
            if sentence.read == "done":
                continue
            for text in (each.claim for each in found.claims if each.sentence == place + 1):
                claim = claim_in(self.item, draft, text)
                if all(other.run != claim.run for other in sentence.claims):
                    sentence.claims.append(claim)
            if place + 1 in found.settled:
                sentence.read, sentence.why = "done", None
            elif cause:
                sentence.read, sentence.why = "failed", cause
            else:
                sentence.read, sentence.why = "skipped", "Its reader passed over it twice."

    def _queue(self) -> None:
        reading = list(self._stretches.items())[: min(_READERS_AT_ONCE, self.at_once)]
        for run_id, index in reversed(reading):
            if run_id not in self._queued:
                self.due.appendleft(self._row(run_id, self._draft.stretch(index)))
        for claim in self._draft.claims if self.item.votes else ():
            self._researched.update(filter(None, [claim.research]))
            run_id = claim.research or claim.run
            is_ours = run_id.startswith(self.item.id)  # or else an earlier check has its verdict
            is_due = run_id not in self._queued and run_id not in self._standing.whole
            if claim.wanted and is_ours and is_due:
                self.due.append(self._row(run_id, claim.text))

    def _row(self, run_id: str, question: str) -> Row:
        self._queued.add(run_id)
        paid, missing = self._standing.paid.get(run_id), self._standing.missing.get(run_id, [])
        return Row(run_id, question, Marks(), paid, missing)
