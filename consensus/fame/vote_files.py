"""Files of votes, for `consensus calibrate`: JSON Lines with `id`, `votes` and perhaps `truth`."""

import math
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from consensus.base.refusal import Refusal
from consensus.base.text import decode, listed
from consensus.forms.claim.count import LEANINGS
from consensus.forms.claim.earned import FEWEST_OUTCOMES, Cast, Fit, Votes
from consensus.uploads.headings import as_text
from consensus.uploads.json_rows import json_lines
from consensus.uploads.truths import truth_of

_MOST_NAMED = 5


class _Question(NamedTuple):
    where: str
    id: Any
    truth: str
    casts: list[Cast]


class Calibrated(NamedTuple):
    lines: list[dict[str, Any]]
    notes: list[str]


def calibrate(train: tuple[str, bytes], predict: tuple[str, bytes]) -> Calibrated:
    """Each file is given as its name and its bytes."""
    known = [
        (question.casts, truth)
        for question in _read(*train)
        if (truth := truth_of(question.truth, question.where)) is not None
    ]
    need = f"About {FEWEST_OUTCOMES} are needed."
    if not known:
        raise Refusal(f"No line of {train[0]} has a `truth` to learn from. {need}")
    casts, truths = zip(*known, strict=True)
    asked = _read(*predict)
    learned, votes = Votes.of(casts), Votes.of([question.casts for question in asked])
    chances = Fit(learned, np.array(truths)).predict(votes)
    notes = []
    if len(known) < FEWEST_OUTCOMES:
        notes.append(f"The lines of {train[0]} with a `truth` are only {len(known)}. {need}")
    if new := sorted(set(votes.models) - set(learned.models)):
        names = ", ".join(new[:_MOST_NAMED]) + (", …" if len(new) > _MOST_NAMED else "")
        notes.append(f"{train[0]} has no votes by {names}, so each has the shared weight.")
    lines = [
        {"id": question.id, "p_agree": round(float(chance), 6)}
        for question, chance in zip(asked, chances, strict=True)
    ]
    return Calibrated(lines, notes)


def _read(name: str, data: bytes) -> list[_Question]:
    questions = []
    for line, item in json_lines(name, decode(data, name)):
        where, fields = f"{name}, line {line}", _folded(item)
        votes = fields.get("votes")
        if not isinstance(votes, list):
            raise Refusal(f"{where}, has no list of `votes`.")
        casts = [_cast(vote, f"{where}, vote {number}") for number, vote in enumerate(votes, 1)]
        questions.append(_Question(where, fields.get("id"), as_text(fields.get("truth")), casts))
    if not questions:
        raise Refusal(f"{name} holds no votes.")
    return questions


def _cast(item: Any, where: str) -> Cast:
    fields = _folded(item) if isinstance(item, dict) else {}
    provider, model = (_plain(fields.get(key)).casefold() for key in ("provider", "model"))
    if not model:
        raise Refusal(f"{where}, names no `model`.")
    if "vote" not in fields:
        raise Refusal(f"{where}, has no `vote`. Write null if the model gave none.")
    written = _plain(fields["vote"])
    vote = written.upper().removesuffix(".")
    if vote not in (*LEANINGS, "ABSTAIN", ""):
        choices = listed([*LEANINGS, "ABSTAIN"], "or")
        raise Refusal(f"{where}: “{written[:40]}” is not a vote. Write {choices}.")
    voter = f"{provider}:{model}" if provider else model
    return Cast(voter, vote or None, _confidence(_plain(fields.get("confidence")), where))


def _confidence(written: str, where: str) -> float | None:
    if not written:
        return None
    try:
        value = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        fix = "Write a number from 0 to 1, such as 0.7, or leave it out."
        raise Refusal(f"{where}: “{written[:40]}” is not a confidence. {fix}")
    return value


def _folded(item: dict[str, Any]) -> dict[str, Any]:
    """Other keys are ignored, so `Truth` would be lost without a word."""
    return {key.strip().lower(): value for key, value in item.items()}


def _plain(value: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(value)).strip()
