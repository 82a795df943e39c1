"""The track record on numbers: how far off each was, and how often its range held the truth."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from consensus.base.text import counted
from consensus.counting.blocs import Range
from consensus.counting.intervals import Rate
from consensus.fame.track_schema import Error, Errors
from consensus.records.outcomes import Case


class _Guess(NamedTuple):
    estimate: float
    range: Range | None
    truth: float


def on_numbers(cases: list[Case]) -> Errors:
    of_the_council, of_model = [], defaultdict(list)
    for case in cases:
        if (answer := case.result.answer) is not None:
            of_the_council.append(_Guess(float(answer), case.result.range, float(case.truth)))
        for cast in case.casts:
            if cast.vote:
                of_model[cast.model].append(_Guess(float(cast.vote), cast.range, float(case.truth)))
    council = _error("The council", of_the_council)
    models = [_error(model, guesses) for model, guesses in of_model.items()]
    models.sort(key=lambda each: math.inf if each.error is None else each.error)
    held = f"{council.held.wins:,.0f} of {counted(council.held.contests, 'number')}"
    sentence = f"The council's range held the truth for {held}, and should for about 80%."
    if council.error is not None:
        sentence += f" Its estimate was usually off by {council.error:.1%}."
    return Errors(outcomes=len(cases), sentence=sentence, errors=[council, *models])


def _error(name: str, guesses: Sequence[_Guess]) -> Error:
    errors = [min(1e9, abs(each.estimate / each.truth - 1)) for each in guesses if each.truth]
    held = [each.range[0] <= each.truth <= each.range[1] for each in guesses if each.range]
    return Error(
        name=name,
        estimates=len(guesses),
        error=median(errors) if errors else None,
        held=Rate.of(sum(held), len(held)),
    )
