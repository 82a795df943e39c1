"""A choice among options: the one with the most weight wins."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count
from string import ascii_uppercase
from typing import Any

from consensus.base.options import Option, names_of, texts_of
from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.calls.prompts import Prompt, render
from consensus.counting import plurality
from consensus.counting.blocs import NO_QUORUM, PENDING, Bloc, exact, has_quorum
from consensus.counting.fragility import Stands
from consensus.counting.thrift import Unasked
from consensus.forms.choice import order
from consensus.forms.choice.names import mentioned_in, named_in
from consensus.forms.form import Answer, Form
from consensus.reading.ballot import Ballot, fact_and_answer, read_confidence
from consensus.reading.own_ballot import own_ballot
from consensus.reading.vote_lines import Layout
from consensus.runs.brief import Brief, Seated
from consensus.runs.marks import Truth
from consensus.runs.result import Voice

_LAYOUT = Layout("vote", "confidence", "summary")
_BLANK = "the option that you choose"


class ChoiceForm(Form):
    verdicts = ("CHOSEN", "TIE")
    answered = "CHOSEN"

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self.votes, self._texts = names_of(brief.council.options), texts_of(brief.council.options)
        self._fixed = [order.keeps_its_place(self._texts.get(name, name)) for name in self.votes]
        self.unrotated = [
            name for name, stays in zip(self.votes, self._fixed, strict=True) if stays
        ]
        taken = {name.upper().strip(".") for name in self.votes}
        words = (f"NO VOTE {n}" if n > 1 else ("ABSTAIN", "NO VOTE")[n] for n in count())
        self.abstention = next(word for word in words if word not in taken)

    def prompt(self, seat: Seated, question: str, **argument: Any) -> Prompt:
        template = "choice-small" if seat.small else "choice"
        return render(template, question=question, **self._for_templates(seat), **argument)

    def restate(self, seat: Seated, question: str, reply: str) -> Prompt:
        return render("choice-restate", question=question, reply=reply, **self._for_templates(seat))

    def read(self, reply: str, seat: Seated) -> Ballot | None:
        seen = self._as_seen_by(seat)
        said = [*seen, self.abstention]
        fact, answer = fact_and_answer(reply) if seat.small else (None, "")
        found = own_ballot(
            f"VOTE: {answer}" if answer else reply,
            _LAYOUT,
            lambda vote: named_in(vote, said),
            lambda prose: mentioned_in(prose, said),
            lambda vote: vote.startswith(_BLANK),
        )
        if found is None:
            return None
        return Ballot(
            vote=seen.get(found.vote, self.abstention),
            confidence=read_confidence(found.fields.get("confidence", "")),
            summary=found.fields.get("summary", fact if answer else None),
            labels=list(seen.values()) if self._texts else [],
        )

    def reasons_in(self, reply: str) -> str:
        return _LAYOUT.reasons_in(reply)

    def key_for(self, reader: Seated, author: Voice) -> str:
        """In the reader's own labels, so that the names stay withheld."""
        yours = {name: label for label, name in self._as_seen_by(reader).items()}
        pairs = [f"Option {n} is your {yours[name]}" for n, name in enumerate(author.labels, 1)]
        return f"(In this reason, {listed(pairs)}.) " if pairs else ""

    def count(self, blocs: Sequence[Bloc]) -> str:
        ahead = plurality.leaders(blocs)
        return NO_QUORUM if not ahead else "CHOSEN" if len(ahead) == 1 else "TIE"

    def answer(self, blocs: Sequence[Bloc]) -> str | None:
        ahead = plurality.leaders(blocs)
        return ahead[0] if len(ahead) == 1 else None

    def seat_weight(self, bloc: Bloc) -> Fraction:
        return bloc.voters_share

    def stance(self, bloc: Bloc) -> str | None:
        """None if its seats divide."""
        return bloc.cast[0] if len(set(bloc.cast)) == 1 else None

    def weight_by_stance(self, blocs: Sequence[Bloc]) -> dict[str, Fraction]:
        return self.seats_weight_by_vote(blocs)

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        if not has_quorum([bloc.assuming("") for bloc in blocs]):
            return NO_QUORUM
        is_open = any(bloc.weight and PENDING in bloc.votes for bloc in blocs)
        return self.count(blocs) if not is_open or plurality.is_certain(blocs) else None

    def next_wave(self, blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
        return plurality.next_wave(blocs, unasked)

    def seats_to_overturn(self, blocs: Sequence[Bloc]) -> int | None:
        return plurality.seats_to_overturn(blocs, self.votes)

    def stands(self, blocs: Sequence[Bloc]) -> Stands:
        ahead = set(plurality.leaders(blocs))
        return lambda others: set(plurality.leaders(others)) == ahead

    @staticmethod
    def headline(verdict: str, answer: Answer, *, split: bool, unit: str | None) -> str:
        return "Tie" if answer is None else str(answer)

    def finding(self, verdict: str, blocs: Sequence[Bloc]) -> str:
        shares, ahead = self.shares(blocs), plurality.leaders(blocs)
        most = shares[ahead[0]]
        if len(ahead) > 1:
            tied = listed([f"“{name}”" for name in self.votes if name in ahead])
            return f"The council is tied between {tied}, each with {most:.0%} of the weight cast."
        second = max((name for name in self.votes if name not in ahead), key=shares.__getitem__)
        if not shares[second]:
            return f"The council chooses “{ahead[0]}”, with all of the weight cast."
        return (
            f"The council chooses “{ahead[0]}”, with {most:.0%} of the weight cast against "
            f"{shares[second]:.0%} for “{second}”."
        )

    def in_words(self) -> str:
        return f"a choice between {listed(self.votes)}"

    @staticmethod
    def tone(vote: str, options: Sequence[str]) -> str:
        """Its place, for its colour, and its mark: its initial, unless two options share one."""
        initials, place = [name[0].upper() for name in options], options.index(vote)
        telling = len(set(initials)) == len(initials) and all(map(str.isalnum, initials))
        return f"option:{place}:{(initials if telling else ascii_uppercase)[place]}"

    @staticmethod
    def truth(given: Truth, options: Sequence[Option], unit: str | None) -> Truth:
        names = names_of(options)
        spelled = given if isinstance(given, str) else json.dumps(given).removesuffix(".0")
        if (name := named_in(spelled.strip(), names)) is None:
            raise Refusal(f"That is not one of its options, which are {listed(names)}.")
        return name

    @cached_property
    def _turns(self) -> dict[str, int]:
        """By seat. What is asked moves them all on, so that no seat always gets the same order."""
        council = self.brief.council
        sizes = Counter(seat.provider for seat in council.seats)
        weights = (exact(council.weights[s.provider]) / sizes[s.provider] for s in council.seats)
        turns = order.dealt(tuple(weights), order.turns_needed(self._fixed))
        start = zlib.crc32("".join([self.brief.question, *self._texts.values()]).encode())
        return {seat.id: start + turn for seat, turn in zip(council.seats, turns, strict=True)}

    def _as_seen_by(self, seat: Seated) -> dict[str, str]:
        """What it calls each option, in its order, with that option's name."""
        names = [self.votes[place] for place in order.rotated(self._fixed, self._turns[seat.id])]
        return {f"Option {n}" if self._texts else name: name for n, name in enumerate(names, 1)}

    def _for_templates(self, seat: Seated) -> dict[str, Any]:
        seen = self._as_seen_by(seat)
        return {
            "brief": self.brief,
            "seat": seat,
            "options": {label: self._texts.get(name, name) for label, name in seen.items()},
            "blind": bool(self._texts),
            "blank": _BLANK,
            "abstention": self.abstention,
            "spelled": " | ".join(json.dumps(label, ensure_ascii=False) for label in seen),
        }
