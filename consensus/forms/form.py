"""What a form of question owns: its prompt, its reader, its count, its settling and its scoring."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal

from consensus.base.options import Option
from consensus.base.refusal import Refusal
from consensus.calls.prompts import Prompt, render
from consensus.counting.blocs import NO_QUORUM, PENDING, Bloc, Range, seated_weight
from consensus.counting.fragility import Stands
from consensus.counting.thrift import Unasked, everyone
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Brief, Seated
from consensus.runs.marks import Truth
from consensus.runs.result import Decided, Voice

Answer = str | float | None


class Form(ABC):
    """A form needs `votes` and the three abstract methods. The rest are safe, if plain."""

    votes: Sequence[str] = ()  # what a seat may cast, besides abstaining
    abstention = "ABSTAIN"
    verdicts: Sequence[str] = ()  # where they are not the votes themselves
    answered: str | None = None  # the verdict that says only that there is an answer
    leanings: Mapping[str, float] = {}  # toward true (1) or false (-1), where an outcome is either
    tones: Mapping[str, Literal["good", "bad", "mixed"]] = {}  # how a terminal shows each vote
    overturning = "would overturn it"
    unrotated: Sequence[str] = ()  # the options that every seat sees in the same place

    def __init__(self, brief: Brief) -> None:
        self.brief = brief

    # Asking

    @abstractmethod
    def prompt(self, seat: Seated, question: str, **argument: Any) -> Prompt:
        """After the first round, `argument` has the seat's `own` reason and the `others`."""

    @abstractmethod
    def read(self, reply: str, seat: Seated) -> Ballot | None:
        """None if the reply is in any doubt."""

    def restate(self, seat: Seated, question: str, reply: str) -> Prompt:
        """Asks once more, when a reply can't be read."""
        return render("restate", question=question, reply=reply, votes=self.votes)

    def opposite(self) -> Prompt | None:
        """Asks for the question turned round, where that can be done."""
        return None

    def reasons_in(self, reply: str) -> str:
        """What other seats read of a reply."""
        return reply

    def key_for(self, reader: Seated, author: Voice) -> str:
        """What a seat must be told, if it is to understand another's reason."""
        return ""

    def could_give(self, ballot: Ballot) -> bool:
        """Whether one from a file is such as `read` gives."""
        return {ballot.vote, *ballot.labels} <= set(self.votes)

    # Counting

    @abstractmethod
    def count(self, blocs: Sequence[Bloc]) -> str:
        """The verdict if no more votes come."""

    def answer(self, blocs: Sequence[Bloc]) -> Answer:
        """Likewise."""
        return None if (verdict := self.count(blocs)) == NO_QUORUM else verdict

    def range(self, blocs: Sequence[Bloc]) -> Range | None:
        return None

    def seat_weight(self, bloc: Bloc) -> Fraction:
        return bloc.share

    def seats_weight_by_vote(self, blocs: Sequence[Bloc]) -> dict[str, Fraction]:
        held: dict[str, Fraction] = defaultdict(Fraction)
        for bloc in blocs:
            for vote in set(bloc.cast):
                held[vote] += self.seat_weight(bloc) * bloc.cast.count(vote)
        return {vote: held[vote] for vote in self.votes}

    def shares(self, blocs: Sequence[Bloc]) -> dict[str, float]:
        held = self.seats_weight_by_vote(blocs)
        cast = sum(held.values())
        return {vote: float(weight / cast) for vote, weight in held.items()} if cast else {}

    def stance(self, bloc: Bloc) -> str | None:
        """A provider's own verdict."""
        return self.count([Bloc(Fraction(1), bloc.cast)]) if bloc.cast else None

    def weight_by_stance(self, blocs: Sequence[Bloc]) -> dict[str, Fraction]:
        """As the count has it."""
        return {
            vote: seated_weight(bloc for bloc in blocs if self.stance(bloc) == vote)
            for vote in self.votes
        }

    def is_split(self, verdict: str | None, blocs: Sequence[Bloc]) -> bool:
        """Whether a verdict means only that the seats are divided."""
        return False

    # Settling

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        """The verdict, once it is certain. `closed` if the pending seats will not be asked."""
        return None if any(PENDING in bloc.votes for bloc in blocs) else self.count(blocs)

    def next_wave(self, blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
        """The seats that thrift asks next. `unasked[i]` lists the pending seats of `blocs[i]`."""
        return everyone(unasked)

    def seats_to_overturn(self, blocs: Sequence[Bloc]) -> int | None:
        """The fewest seats that would have to vote differently for another result, if known."""
        return None

    def stands(self, blocs: Sequence[Bloc]) -> Stands:
        """A test of whether other ballots would give the result that these do."""
        verdict = self.count(blocs)
        return lambda others: self.count(others) == verdict

    def could_change(self, blocs: Sequence[Bloc], with_pending: Sequence[Bloc]) -> bool:
        return self.settled(with_pending) != self.count(blocs)

    # Showing

    @staticmethod
    def headline(verdict: str, answer: Answer, *, split: bool, unit: str | None) -> str:
        return verdict.capitalize()

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        """The verdict in a sentence."""
        return f"The council's verdict is {verdict}."

    def in_words(self) -> str:
        """What kind of question it is, to follow "Understood as"."""
        return f"a {self.brief.council.form}"

    @staticmethod
    def tone(vote: str, options: Sequence[str]) -> str:
        """The legend's name for it."""
        return vote

    def complete(self, voice: Voice) -> None:
        """Adds what else the record says of a vote that counts."""
        voice.tone = self.tone(voice.vote or "", self.votes)

    def dissents(self, voice: Voice, result: Decided) -> float:
        """0 if it is on the answer's side. Otherwise, the more the further from it."""
        return float(voice.vote != result.answer)

    # Scoring

    @staticmethod
    def truth(given: Truth, options: Sequence[Option], unit: str | None) -> Truth:
        """An outcome as it is stored, from what the user wrote. Refuses one that can't be."""
        raise Refusal("This kind of vote has no outcome to mark.", 409)

    @staticmethod
    def is_right(verdict: str, result: Decided, truth: Truth) -> bool | None:
        """None for a result that leans neither way."""
        return None if result.answer is None else result.answer == truth
