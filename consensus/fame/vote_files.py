"""Files of votes, for `consensus calibrate`: JSON Lines with `id`, `votes` and perhaps `truth`."""

import math
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from consensus.base.options import names_of
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.text import decode, listed
from consensus.counting.logit import FEWEST_OUTCOMES, Cast
from consensus.forms.choice import earned as choices
from consensus.forms.choice.names import named_in
from consensus.forms.claim.count import LEANINGS
from consensus.forms.claim.earned import Fit, Votes
from consensus.modes.vote.schema import VoteOptions
from consensus.uploads.headings import as_text
from consensus.uploads.json_rows import json_lines
from consensus.uploads.truths import truth_of

_MOST_NAMED = 5


class _Question(NamedTuple):
    where: str
    id: Any
    options: list[str]  # none, for a claim
    truth: bool | str | None
    casts: list[Cast]


class Calibrated(NamedTuple):
    lines: list[dict[str, Any]]
    notes: list[str]


def calibrate(train: tuple[str, bytes], predict: tuple[str, bytes]) -> Calibrated:
    """Each file is given as its name and its bytes."""
    known = [question for question in _read(*train, with_truths=True) if question.truth is not None]
    need = f"About {FEWEST_OUTCOMES} are needed."
    if not known:
        raise Refusal(f"No line of {train[0]} has a `truth` to learn from. {need}")
    asked, notes = _read(*predict, with_truths=False), []
    results: dict[int, dict[str, Any]] = {}
    for learn, are_choices in ((_on_claims, False), (_on_choices, True)):
        lessons = [each for each in known if bool(each.options) == are_choices]
        due = [each for each in asked if bool(each.options) == are_choices]
        if due and not lessons:
            alike = "with" if are_choices else "without"
            raise Refusal(f"{due[0].where}: no line of {train[0]} {alike} `options` has a `truth`.")
        if due:
            results |= dict(zip(map(id, due), learn(lessons, due), strict=True))
        if due and len(lessons) < FEWEST_OUTCOMES:
            notes.append(f"The lines of {train[0]} with a `truth` are only {len(lessons)}. {need}")
    if new := sorted(_voters(asked) - _voters(known)):
        names = ", ".join(new[:_MOST_NAMED]) + (", …" if len(new) > _MOST_NAMED else "")
        notes.append(f"{train[0]} has no votes by {names}, so each has the shared weight.")
    return Calibrated([{"id": each.id} | results[id(each)] for each in asked], notes)


def _on_claims(known: list[_Question], asked: list[_Question]) -> list[dict[str, Any]]:
    fit = Fit(Votes.of([each.casts for each in known]), np.array([each.truth for each in known]))
    sides = {leaning > 0: stance for stance, leaning in LEANINGS.items() if leaning}
    chances = map(float, fit.predict(Votes.of([each.casts for each in asked])))
    return [{"p_agree": round(chance, 6), "answer": sides[chance >= 0.5]} for chance in chances]


def _on_choices(known: list[_Question], asked: list[_Question]) -> list[dict[str, Any]]:
    lessons = [choices.Question(each.options, each.casts) for each in known]
    fit = choices.Fit(lessons, [str(each.truth) for each in known])
    return [
        {"answer": max(p, key=p.__getitem__), "p": {name: round(p[name], 6) for name in p}}
        for p in (fit.predict(choices.Question(each.options, each.casts)) for each in asked)
    ]


def _voters(questions: list[_Question]) -> set[str]:
    return {cast.model for each in questions for cast in each.casts if cast.vote}


def _read(name: str, data: bytes, *, with_truths: bool) -> list[_Question]:
    questions = []
    for line, item in json_lines(name, decode(data, name)):
        where, fields = f"{name}, line {line}", _folded(item)
        votes = fields.get("votes")
        if not isinstance(votes, list):
            raise Refusal(f"{where}, has no list of `votes`.")
        with refusing_invalid(f"{where},"):
            options = names_of(VoteOptions(options=fields.get("options") or []).options)
        casts = [_cast(vote, options, f"{where}, vote {n}") for n, vote in enumerate(votes, 1)]
        label = as_text(fields.get("truth")).strip() if with_truths else ""
        truth = _option(label, options, where) if options else truth_of(label, where)
        questions.append(_Question(where, fields.get("id"), options, truth, casts))
    if not questions:
        raise Refusal(f"{name} holds no votes.")
    return questions


def _cast(item: Any, options: list[str], where: str) -> Cast:
    fields = _folded(item) if isinstance(item, dict) else {}
    provider, model = (_plain(fields.get(key)).casefold() for key in ("provider", "model"))
    if not model:
        raise Refusal(f"{where}, names no `model`.")
    if "vote" not in fields:
        raise Refusal(f"{where}, has no `vote`. Write null if the model gave none.")
    written = as_text(fields["vote"]).strip()
    if not (options and named_in(written, options)) and _stance(written) == "ABSTAIN":
        written = ""
    vote = _option(written, options, where) if options else _stance(written)
    if not options and vote not in (*LEANINGS, ""):
        stances = listed([*LEANINGS, "ABSTAIN"], "or")
        raise Refusal(f"{where}: “{written[:40]}” is not a vote. Write {stances}.")
    voter = f"{provider}:{model}" if provider else model
    return Cast(voter, vote or None, _confidence(_plain(fields.get("confidence")), where))


def _stance(written: str) -> str:
    return _plain(written).upper().removesuffix(".")


def _option(written: str, options: list[str], where: str) -> str | None:
    name = named_in(written, options)
    if written and name is None:
        raise Refusal(f"{where}: “{written[:40]}” is not one of its options.")
    return name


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
