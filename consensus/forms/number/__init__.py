"""A quantity: the weighted median of the seats' estimates, with a pooled range."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from consensus.base.options import Option
from consensus.base.refusal import Refusal
from consensus.calls.prompts import Prompt, render
from consensus.counting import median, plurality
from consensus.counting.blocs import NO_QUORUM, Bloc, Range
from consensus.counting.fragility import Stands
from consensus.counting.thrift import Unasked, everyone
from consensus.forms.form import Answer, Form
from consensus.forms.number.quantities import LARGEST, Quantities
from consensus.reading.ballot import Ballot, fact_and_answer
from consensus.reading.numbers import evened_out, numbers_in, written
from consensus.reading.own_ballot import own_ballot
from consensus.reading.vote_lines import Layout
from consensus.runs.brief import Seated
from consensus.runs.marks import Truth
from consensus.runs.result import Decided, Voice

_LAYOUT = Layout("estimate", "range", "confidence", "summary")
_BLANK = "one number"
_AS_GOOD_AS_EQUAL = 1e-4


class NumberForm(Form):
    verdicts = ("ESTIMATED",)
    answered = "ESTIMATED"
    overturning = "would move it out of its range"

    def prompt(self, seat: Seated, question: str, **argument: Any) -> Prompt:
        template = "number-small" if seat.small else "number"
        return render(
            template, brief=self.brief, seat=seat, question=question, blank=_BLANK, **argument
        )

    def restate(self, seat: Seated, question: str, reply: str) -> Prompt:
        return render(
            "number-restate", brief=self.brief, question=question, reply=reply, blank=_BLANK
        )

    def read(self, reply: str, seat: Seated) -> Ballot | None:
        quantities = Quantities(self.brief.council.unit, self.brief.question)

        def meaning(said: str) -> str | None:
            if said.strip(".*_ ").upper() == self.abstention:
                return self.abstention
            return None if (value := quantities.estimate(said)) is None else _as_vote(value)

        fact, answer = fact_and_answer(reply) if seat.small else (None, "")
        found = own_ballot(
            f"ESTIMATE: {answer}" if answer else reply,
            _LAYOUT,
            meaning,
            lambda prose: [_as_vote(number.values[0]) for number in numbers_in(evened_out(prose))],
            lambda said: said.startswith(_BLANK),
        )
        if found is None:
            return None
        ballot = Ballot(
            vote=found.vote, summary=found.fields.get("summary", fact if answer else None)
        )
        if "range" in found.fields and found.vote != self.abstention:
            ballot.range = quantities.range(found.fields["range"], float(found.vote))
            return ballot if ballot.range else None
        return ballot

    def reasons_in(self, reply: str) -> str:
        return _LAYOUT.reasons_in(reply)

    def could_give(self, ballot: Ballot) -> bool:
        if (value := Quantities(None, "").estimate(ballot.vote)) is None:
            return False
        ends = [abs(end) for end in ballot.range or ()]
        has_its_range = not ends or (_holds(ballot.range, value) and max(ends) <= LARGEST)
        return ballot.vote == _as_vote(value) and has_its_range and not ballot.labels

    def count(self, blocs: Sequence[Bloc]) -> str:
        return NO_QUORUM if median.median(blocs) is None else "ESTIMATED"

    def answer(self, blocs: Sequence[Bloc]) -> float | None:
        return median.median(blocs)

    def range(self, blocs: Sequence[Bloc]) -> Range | None:
        return median.pooled_range(blocs)

    def seat_weight(self, bloc: Bloc) -> Fraction:
        return bloc.voters_share

    def stance(self, bloc: Bloc) -> str | None:
        own = median.median([Bloc(Fraction(1), bloc.cast)]) if bloc.cast else None
        return None if own is None else _as_vote(own)

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        """The range may still move."""
        now = median.median(blocs)
        return self.count(blocs) if median.extremes(blocs) == [now, now] else None

    def next_wave(self, blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
        """Seats that all give one figure can settle it. Once they differ, it takes everyone."""
        figures = {vote for bloc in blocs for vote in bloc.cast}
        return everyone(unasked) if len(figures) > 1 else plurality.next_wave(blocs, unasked)

    def seats_to_overturn(self, blocs: Sequence[Bloc]) -> int | None:
        bounds = self.range(blocs)
        return None if bounds is None else median.seats_to_leave(blocs, bounds)

    def stands(self, blocs: Sequence[Bloc]) -> Stands:
        bounds = self.range(blocs)
        return lambda others: _holds(bounds, median.median(others))

    def could_change(self, blocs: Sequence[Bloc], with_pending: Sequence[Bloc]) -> bool:
        bounds = self.range(blocs)
        return not all(_holds(bounds, extreme) for extreme in median.extremes(with_pending))

    @staticmethod
    def headline(verdict: str, answer: Answer, *, split: bool, unit: str | None) -> str:
        return _with_unit(written(float(answer or 0)), unit)

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        unit, (low, high) = self.brief.council.unit, self.range(blocs) or (0, 0)
        estimate = self.headline(verdict, self.answer(blocs), split=False, unit=unit)
        if low == high:
            return f"The council's estimate is {estimate}, with no spread."
        span = _with_unit(f"{written(low)} to {written(high)}", unit)
        return f"The council's estimate is {estimate}, and its 80% range is {span}."

    def in_words(self) -> str:
        unit = self.brief.council.unit
        return f"a number, in {unit}" if unit else "a number"

    @staticmethod
    def tone(vote: str, options: Sequence[str]) -> str:
        return "estimate"

    def complete(self, voice: Voice) -> None:
        super().complete(voice)
        voice.estimate = float(voice.vote or 0)
        voice.shown = _with_unit(written(voice.estimate), self.brief.council.unit)

    def dissents(self, voice: Voice, result: Decided) -> float:
        """A seat dissents if its own range leaves the answer out. With none, it is sure."""
        own, answer = voice.estimate or 0, float(result.answer or 0)
        agrees = _holds(voice.range, answer) or math.isclose(own, answer, rel_tol=_AS_GOOD_AS_EQUAL)
        return 0 if agrees else abs(own - answer)

    @staticmethod
    def truth(given: Truth, options: Sequence[Option], unit: str | None) -> Truth:
        value = Quantities(unit, "").estimate(given) if isinstance(given, str) else given
        if value is None or isinstance(value, bool):
            raise Refusal(f"Give its true value as one number{f', in {unit}' if unit else ''}.")
        return value

    @staticmethod
    def is_right(verdict: str, result: Decided, truth: Truth) -> bool | None:
        return _holds(result.range, float(truth))


def _as_vote(value: float | Fraction) -> str:
    return repr(float(min(max(value, -LARGEST), LARGEST)) + 0.0).removesuffix(".0")


def _holds(bounds: Range | None, value: float | None) -> bool:
    return bounds is not None and bounds[0] <= (math.nan if value is None else value) <= bounds[1]


def _with_unit(figure: str, unit: str | None) -> str:
    return f"{figure}{'' if unit in (None, '%') else ' '}{unit or ''}"
