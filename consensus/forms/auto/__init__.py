"""A question whose form is not yet known. Once a seat has read it, another form takes over."""

from collections.abc import Sequence
from typing import Any

from consensus.calls.prompts import Prompt
from consensus.counting.blocs import NO_QUORUM, Bloc
from consensus.forms.claim import ClaimForm
from consensus.forms.form import Form
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Seated


class AutoForm(Form):
    def prompt(self, seat: Seated, question: str, **argument: Any) -> Prompt:
        """It is never sent. A claim's gives the size of a ballot, for the estimate."""
        return ClaimForm(self.brief).prompt(seat, question, **argument)

    def read(self, reply: str, seat: Seated) -> Ballot | None:
        return None

    def count(self, blocs: Sequence[Bloc]) -> str:
        return NO_QUORUM

    def settled(self, blocs: Sequence[Bloc], *, closed: bool = False) -> str | None:
        return None
