"""A claim or a yes-or-no question: the seats agree, disagree, or find it partly true."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from consensus.calls.prompts import Prompt, render
from consensus.counting.blocs import Bloc, in_figures
from consensus.counting.prices import Unasked
from consensus.forms.claim import count, overturn, reader, thrift
from consensus.forms.form import Form
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Brief, Seated

_HEADLINES = {"AGREE": "Agree", "DISAGREE": "Disagree"}


class ClaimForm(Form):
    votes = count.STANCES
    leanings = count.LEANINGS
    tones = {"AGREE": "good", "DISAGREE": "bad", "PARTIAL": "mixed"}

    def prompt(self, brief: Brief, seat: Seated, question: str, **argument: Any) -> Prompt:
        template = "ballot-small" if seat.small else "ballot"
        return render(template, brief=brief, seat=seat, question=question, **argument)

    def restate(self, question: str, reply: str) -> Prompt:
        return render("ballot-restate", question=question, reply=reply)

    def opposite(self, brief: Brief) -> Prompt:
        return render("opposite", brief=brief)

    def read(self, reply: str, seat: Seated) -> Ballot | None:
        return (seat.small and reader.read_small_ballot(reply)) or reader.read_ballot(reply)

    def reasons_in(self, reply: str) -> str:
        return reader.reasons_in(reply)

    def count(self, blocs: Sequence[Bloc]) -> str:
        return count.count(blocs)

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

    def headline(self, verdict: str, *, split: bool) -> str:
        return _HEADLINES.get(verdict) or ("Split" if split else "Partly true")

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        if self.is_split(verdict, blocs):
            return "The council is split: neither side holds more than half of the weight cast."
        if verdict == "PARTIAL":
            return "The council finds it partly true: most of the weight voted PARTIAL."
        held = self.weight_by_stance(blocs)
        won, cast = held[verdict], sum(held.values(), Fraction(0))
        side = "agrees" if verdict == "AGREE" else "disagrees"
        share = "all of the" if won == cast else f"{in_figures(won)} of the {in_figures(cast)}"
        return f"The council {side}, with {share} weight cast."
