"""Watch mode: what really changed from one run to the next, and the webhook that says so."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import Literal

from consensus.runs.record import Record
from consensus.schema import Data
from consensus.text import counted

_SAME_WORDING = 0.6  # models reword everything; below this share of words, they say something else
_MOST_WORDS = 3000
_WEBHOOK_S = 10


class Snapshot(Data):
    run: str
    at: float
    verdict: str | None
    votes: dict[str, str]
    text: str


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


def snapshot(record: Record) -> Snapshot | None:
    """None for a run with no result: an outage is not a change."""
    namesakes = Counter(seat.name for seat in record.seats)
    votes = {s.name if namesakes[s.name] == 1 else s.id: s.vote for s in record.seats if s.vote}
    said = [f"{s.name}: {s.summary or s.text}" for s in record.seats if s.status == "done"]
    if record.status != "finished" or record.verdict == "NO_QUORUM" or not said:
        return None
    if record.caveat and not record.synthesis:
        return None
    return Snapshot(
        run=record.id,
        at=record.created_at,
        verdict=record.verdict and record.headline,
        votes=votes,
        text=(record.synthesis or "").removeprefix(record.caveat or "").strip() or "\n".join(said),
    )


def between(before: Snapshot, after: Snapshot) -> Change | None:
    moved = [
        Move(seat=seat, before=before.votes[seat], after=vote)
        for seat, vote in after.votes.items()
        if before.votes.get(seat, vote) != vote
    ]
    old, new = (re.findall(r"\S+\s*", s.text)[:_MOST_WORDS] for s in (before, after))
    first, second = ([word.strip().lower() for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, first, second)
    if after.verdict:
        changed = bool(moved) or after.verdict != before.verdict
        turn = (
            f"was {before.verdict}, and is now" if after.verdict != before.verdict else "is still"
        )
        sentence = f"The verdict {turn} {after.verdict}. {counted(len(moved), 'seat')} moved."
    else:
        figures = [set(re.findall(r"\d+(?:[.,]\d+)*", s.text)) for s in (before, after)]
        changed = figures[0] != figures[1] or matcher.ratio() < _SAME_WORDING
        sentence = "The answer has changed."
    edits: list[tuple[Literal["same", "removed", "added"], list[str]]] = []
    for tag, a, b, c, d in matcher.get_opcodes():
        edits += (
            [("same", new[c:d])] if tag == "equal" else [("removed", old[a:b]), ("added", new[c:d])]
        )
    if not changed:
        return None
    return Change(
        at=after.at,
        run=after.run,
        earlier_run=before.run,
        sentence=sentence,
        moved=moved,
        diff=[Edit(change=change, text="".join(words)) for change, words in edits if words],
    )


def announce(url: str, task: str, change: Change) -> str | None:
    """Posts `{"text"}`, as Slack takes it. Returns what went wrong, never the secret address."""
    import requests

    lines = [f"{task}: {change.sentence}"]
    lines += [f"{move.seat}: {move.before} \u2192 {move.after}" for move in change.moved]
    text = "\n".join(lines).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    try:
        with requests.post(
            url, json={"text": text}, timeout=_WEBHOOK_S, allow_redirects=False, stream=True
        ) as response:
            status = response.status_code
    except requests.RequestException as error:
        return f"The webhook could not be reached ({type(error).__name__})."
    return None if status < 300 else f"The webhook answered HTTP {status}."
