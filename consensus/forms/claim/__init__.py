"""A claim or a yes-or-no question: the seats agree, disagree, or find it partly true."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from pydantic import TypeAdapter, ValidationError

from consensus.base.options import Option
from consensus.base.refusal import Refusal
from consensus.calls.prompts import Prompt, render
from consensus.counting.blocs import Bloc, in_figures
from consensus.counting.thrift import Unasked
from consensus.forms.claim import count, overturn, reader, thrift
from consensus.forms.form import Answer, Form
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Seated
from consensus.runs.marks import Truth
from consensus.runs.result import Decided

_HEADLINES = {"AGREE": "Agree", "DISAGREE": "Disagree"}


class ClaimForm(Form):
    votes = count.STANCES
    leanings = count.LEANINGS
    tones = {"AGREE": "good", "DISAGREE": "bad", "PARTIAL": "mixed"}

    def prompt(self, seat: Seated, question: str, **argument: Any) -> Prompt:
        template = "ballot-small" if seat.small else "ballot"
        return render(template, brief=self.brief, seat=seat, question=question, **argument)

    def restate(self, seat: Seated, question: str, reply: str) -> Prompt:
        return render("ballot-restate", question=question, reply=reply)

    def opposite(self) -> Prompt:
        return render("opposite", brief=self.brief)

    def read(self, reply: str, seat: Seated) -> Ballot | None:
        read = (
            reader.read_correcting_ballot if self.brief.council.corrections else reader.read_ballot
        )
        return (seat.small and reader.read_small_ballot(reply)) or read(reply)

    def reasons_in(self, reply: str) -> str:
        return reader.LAYOUT.reasons_in(reply)

    def count(self, blocs: Sequence[Bloc]) -> str:
        return count.count(blocs)

    def answer(self, blocs: Sequence[Bloc]) -> Answer:
        """A split leans to the side with more of the seats' weight."""
        if not self.is_split(self.count(blocs), blocs):
            return super().answer(blocs)
        held = self.seats_weight_by_vote(blocs)
        if held["AGREE"] == held["DISAGREE"]:
            return None
        return max("AGREE", "DISAGREE", key=held.__getitem__)

    def stance(self, bloc: Bloc) -> str | None:
        return count.stance_of(bloc)

    def is_split(self, verdict: str | None, blocs: Sequence[Bloc]) -> bool:
        return verdict == "PARTIAL" and count.is_split(blocs)

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        """Seats that will not be asked can't turn "partly true" into "split"."""
        return count.unshakable(blocs) if closed else count.settled(blocs)

    def next_wave(self, blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
        return thrift.next_wave(blocs, unasked)

    def seats_to_overturn(self, blocs: Sequence[Bloc]) -> int | None:
        return overturn.seats_to_overturn(blocs)

    @staticmethod
    def headline(verdict: str, answer: Answer, *, split: bool, unit: str | None) -> str:
        return _HEADLINES.get(verdict) or ("Split" if split else "Partly true")

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        if self.is_split(verdict, blocs):
            split = "The council is split: neither side holds more than half of the weight cast."
            return f"{split} {self._leaning(blocs)}"
        if verdict == "PARTIAL":
            return "The council finds it partly true: most of the weight voted PARTIAL."
        held = self.weight_by_stance(blocs)
        won, cast = held[verdict], sum(held.values(), Fraction(0))
        side = "agrees" if verdict == "AGREE" else "disagrees"
        share = "all of the" if won == cast else f"{in_figures(won)} of the {in_figures(cast)}"
        return f"The council {side}, with {share} weight cast."

    def _leaning(self, blocs: Sequence[Bloc]) -> str:
        if (side := self.answer(blocs)) is None:
            return "It leans neither way."
        less, more = sorted(self.shares(blocs)[stance] for stance in ("AGREE", "DISAGREE"))
        toward = "agreeing" if side == "AGREE" else "disagreeing"
        return f"It leans toward {toward}, by {more:.0%} of the seats' weight to {less:.0%}."

    def in_words(self) -> str:
        return "a claim, or a yes-or-no question"

    @staticmethod
    def truth(given: Truth, options: Sequence[Option], unit: str | None) -> Truth:
        try:
            return TypeAdapter(bool).validate_python(given)
        except ValidationError:
            raise Refusal("A claim turns out true or false.") from None

    @staticmethod
    def is_right(verdict: str, result: Decided, truth: Truth) -> bool | None:
        leaning = count.LEANINGS.get(verdict)
        return (leaning > 0) == truth if leaning else None
