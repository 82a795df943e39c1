"""Files of votes, for `consensus calibrate`: JSON Lines with `id`, `votes` and perhaps `truth`."""

import math
import unicodedata
from typing import Any, NamedTuple

from consensus.base.options import names_of
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.text import decode, listed
from consensus.counting.logit import FEWEST_OUTCOMES, Cast
from consensus.fame import answers
from consensus.forms.choice.earned import Question
from consensus.forms.choice.names import named_in
from consensus.forms.claim.count import LEANINGS, SIDES
from consensus.modes.vote.schema import VoteOptions
from consensus.uploads.headings import as_text
from consensus.uploads.json_rows import json_lines
from consensus.uploads.truths import truth_of

_MOST_NAMED = 5


class _Line(NamedTuple):
    where: str
    id: Any
    question: Question  # with no options, for a claim
    truth: str | None


class Calibrated(NamedTuple):
    lines: list[dict[str, Any]]
    notes: list[str]


def calibrate(train: tuple[str, bytes] | None, predict: tuple[str, bytes]) -> Calibrated:
    """Each file is given as its name and its bytes."""
    asked = _read(*predict, with_truths=False)
    results: dict[int, dict[str, Any]] = {}
    if train is None:
        for due in filter(None, _by_form(asked)):
            found = answers.by_agreement([each.question for each in due])
            results |= {id(each): {"answer": a} for each, a in zip(due, found, strict=True)}
        return Calibrated([{"id": each.id} | results[id(each)] for each in asked], [])
    known = [line for line in _read(*train, with_truths=True) if line.truth is not None]
    need, notes = f"About {FEWEST_OUTCOMES} are needed.", []
    if not known:
        raise Refusal(f"No line of {train[0]} has a `truth` to learn from. {need}")
    for lessons, due in zip(_by_form(known), _by_form(asked), strict=True):
        if not due:
            continue
        if not lessons:
            alike = "with" if due[0].question.options else "without"
            raise Refusal(f"{due[0].where}: no line of {train[0]} {alike} `options` has a `truth`.")
        chances = answers.by_outcomes(
            [(each.question, each.truth or "") for each in lessons], [each.question for each in due]
        )
        results |= {id(each): _printed(each, p) for each, p in zip(due, chances, strict=True)}
        if len(lessons) < FEWEST_OUTCOMES:
            notes.append(f"The lines of {train[0]} with a `truth` are only {len(lessons)}. {need}")
    if new := sorted(_voters(asked) - _voters(known)):
        names = ", ".join(new[:_MOST_NAMED]) + (", …" if len(new) > _MOST_NAMED else "")
        notes.append(f"{train[0]} has no votes by {names}, so each has the shared weight.")
    return Calibrated([{"id": each.id} | results[id(each)] for each in asked], notes)


def _by_form(lines: list[_Line]) -> list[list[_Line]]:
    """The claims, and the choices."""
    return [[each for each in lines if bool(each.question.options) == has] for has in (False, True)]


def _printed(line: _Line, chances: dict[str, float]) -> dict[str, Any]:
    answer = max(chances, key=chances.__getitem__)
    if line.question.options:
        return {"answer": answer, "p": {name: round(p, 6) for name, p in chances.items()}}
    return {"p_agree": round(chances[SIDES[True]], 6), "answer": answer}


def _voters(lines: list[_Line]) -> set[str]:
    return {cast.model for each in lines for cast in each.question.casts if cast.vote}


def _read(name: str, data: bytes, *, with_truths: bool) -> list[_Line]:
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
        side = SIDES[truth] if isinstance(truth, bool) else truth
        questions.append(_Line(where, fields.get("id"), Question(options, casts), side))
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
