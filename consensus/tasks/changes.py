"""Watch mode: what really changed from one run to the next."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import Literal

from consensus.base.options import names_of
from consensus.base.schema import Data
from consensus.base.text import counted
from consensus.counting.blocs import Range
from consensus.forms import form_of
from consensus.forms.form import Answer
from consensus.modes.vote.ballots import blocs
from consensus.modes.vote.sentences import headline
from consensus.records.record import Record
from consensus.runs.result import Voice

_SAME_WORDING = 0.6  # models reword everything; below this share of words, they say something else
_MOST_WORDS = 3000


class Snapshot(Data):
    run: str
    at: float
    # Each seat's latest, which for one that has failed is from an earlier run.
    votes: dict[str, str]
    text: str
    failed: list[str] = []
    options: list[str] = []
    unit: str | None = None
    range: Range | None = None
    headline: str = ""

    def compares_with(self, other: Snapshot) -> bool:
        """A pack's edit, or a new reading of the question, may have changed what is asked."""
        asked = [(set(each.options), each.unit, each.range is None) for each in (self, other)]
        return asked[0] == asked[1]


class Move(Data):
    seat: str
    before: str
    after: str


class Edit(Data):
    change: Literal["same", "removed", "added"]
    text: str


class Change(Data):
    at: float
    run: str
    earlier_run: str
    sentence: str
    moved: list[Move]
    diff: list[Edit]

    def in_words(self, task: str) -> str:
        moves = (f"{move.seat}: {move.before} \u2192 {move.after}" for move in self.moved)
        return "\n".join([f"{task}: {self.sentence}", *moves])


def snapshot(record: Record) -> Snapshot | None:
    """None for a run with no result: an outage is not a change."""
    said = [f"{s.name}: {s.summary or s.text}" for s in record.seats if s.status == "done"]
    if record.status != "finished" or record.verdict == "NO_QUORUM" or not said:
        return None
    if record.caveat and not record.synthesis:
        return None
    return Snapshot(
        run=record.id,
        at=record.created_at,
        votes={name: s.vote for name, s in _by_name(record).items() if s.vote and not s.carried},
        text=(record.synthesis or "").removeprefix(record.caveat or "").strip() or "\n".join(said),
        options=names_of(record.options),
        unit=record.unit,
        range=record.range,
        headline=record.headline,
        failed=sorted({failure.seat for failure in record.failures}),
    )


def in_vote(before: Snapshot, after: Snapshot, record: Record) -> Change | None:
    """Only a seat that moves is news, so who happened to fail can't change the verdict."""
    moved = [
        Move(seat=seat, before=before.votes[seat], after=vote)
        for seat, vote in after.votes.items()
        if before.votes.get(seat, vote) != vote
    ]
    if not moved:
        return None
    was, _ = _verdict(record, after.votes | before.votes)
    now, answer = _verdict(record, before.votes | after.votes)
    if before.range:  # estimates always wander, so a number is news once it leaves its old range
        if not isinstance(answer, float) or before.range[0] <= answer <= before.range[1]:
            return None
        was = before.headline
    turn = "is still" if was == now else f"was {was}, and is now"
    sentence = f"The verdict {turn} {now}. {counted(len(moved), 'seat')} moved."
    if now != record.headline:
        sentence += " That counts the seats that were missing this time as they last voted."
    return _change(before, after, sentence, moved)


def in_answer(before: Snapshot, after: Snapshot) -> Change | None:
    old, new = (set(re.findall(r"\d+(?:[.,]\d+)*", s.text)) for s in (before, after))
    if old == new and _matcher(before, after).ratio() >= _SAME_WORDING:
        return None
    return _change(before, after, "The answer has changed.", [])


def _by_name(record: Record) -> dict[str, Voice]:
    namesakes = Counter(seat.name for seat in record.seats)
    return {seat.name if namesakes[seat.name] == 1 else seat.id: seat for seat in record.seats}


def _verdict(record: Record, votes: dict[str, str]) -> tuple[str, Answer]:
    """The headline and the answer under these votes."""
    form = form_of(record)
    cast = {name: vote for name, vote in votes.items() if vote != form.abstention}
    seats = [
        seat.model_copy(update={"vote": cast.get(name), "abstains": False, "range": None})
        for name, seat in _by_name(record).items()
    ]
    every = list(blocs(seats, record.council.weights, pending=()).values())
    verdict, answer = form.count(every), form.answer(every)
    split = form.is_split(verdict, every)
    return headline(type(form), verdict, answer, split=split, unit=record.unit), answer


def _words(seen: Snapshot) -> list[str]:
    return re.findall(r"\S+\s*", seen.text)[:_MOST_WORDS]


def _matcher(before: Snapshot, after: Snapshot) -> SequenceMatcher[str]:
    old, new = ([word.strip().lower() for word in _words(seen)] for seen in (before, after))
    return SequenceMatcher(None, old, new)


def _change(before: Snapshot, after: Snapshot, sentence: str, moved: list[Move]) -> Change:
    old, new = _words(before), _words(after)
    edits: list[tuple[Literal["same", "removed", "added"], list[str]]] = []
    for tag, a, b, c, d in _matcher(before, after).get_opcodes():
        edits += (
            [("same", new[c:d])] if tag == "equal" else [("removed", old[a:b]), ("added", new[c:d])]
        )
    return Change(
        at=after.at,
        run=after.run,
        earlier_run=before.run,
        sentence=sentence,
        moved=moved,
        diff=[Edit(change=change, text="".join(words)) for change, words in edits if words],
    )
