"""What a form of question owns: its prompt, its reader, its count, its settling and its scoring."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal

from consensus.calls.prompts import Prompt, render
from consensus.counting.blocs import PENDING, Bloc, seated_weight
from consensus.counting.prices import Unasked
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Brief, Seated


class Form(ABC):
    """A form needs `votes` and the three abstract methods. The rest are safe, if plain."""

    votes: Sequence[str]  # what a seat may cast, besides abstaining
    leanings: Mapping[str, float] = {}  # toward true (1) or false (-1), where an outcome is either
    tones: Mapping[str, Literal["good", "bad", "mixed"]] = {}  # how a terminal shows each vote

    @abstractmethod
    def prompt(self, brief: Brief, seat: Seated, question: str, **argument: Any) -> Prompt:
        """After the first round, `argument` has the seat's `own` reason and the `others`."""

    @abstractmethod
    def read(self, reply: str, seat: Seated) -> Ballot | None:
        """None if the reply is in any doubt."""

    @abstractmethod
    def count(self, blocs: Sequence[Bloc]) -> str:
        """The verdict if no more votes come."""

    def restate(self, question: str, reply: str) -> Prompt:
        """Asks once more, when a reply can't be read."""
        return render("restate", question=question, reply=reply, votes=self.votes)

    def opposite(self, brief: Brief) -> Prompt | None:
        """Asks for the question turned round, where that can be done."""
        return None

    def reasons_in(self, reply: str) -> str:
        """What other seats read of a reply."""
        return reply

    def stance(self, bloc: Bloc) -> str | None:
        """A provider's own verdict."""
        return self.count([Bloc(Fraction(1), bloc.cast)]) if bloc.cast else None

    def weight_by_stance(self, blocs: Sequence[Bloc]) -> dict[str, Fraction]:
        return {
            vote: seated_weight(bloc for bloc in blocs if self.stance(bloc) == vote)
            for vote in self.votes
        }

    def is_split(self, verdict: str | None, blocs: Sequence[Bloc]) -> bool:
        """Whether a verdict means only that the seats are divided."""
        return False

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        """The verdict, once it is certain. `closed` if the pending seats will not be asked."""
        return None if any(PENDING in bloc.votes for bloc in blocs) else self.count(blocs)

    def next_wave(self, blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
        """The seats that thrift asks next. `unasked[i]` lists the pending seats of `blocs[i]`."""
        return [each.seat for group in unasked for each in group]

    def seats_to_overturn(self, blocs: Sequence[Bloc]) -> int | None:
        """The fewest seats that would have to vote differently for another verdict, if known."""
        return None

    def headline(self, verdict: str, *, split: bool) -> str:
        return verdict.capitalize()

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        """The verdict in a sentence."""
        return f"The council's verdict is {verdict}."

    def is_right(self, verdict: str, truth: bool) -> bool | None:
        """None for a verdict that leans neither way."""
        leaning = self.leanings.get(verdict)
        return (leaning > 0) == truth if leaning else None
