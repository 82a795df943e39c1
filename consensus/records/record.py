"""The record of a run: what the API returns, the page draws and the JSON export holds."""

from pydantic import Field, computed_field

from consensus.base.schema import Data
from consensus.forms import FORMS
from consensus.modes.board import BoardResult
from consensus.modes.desk.schema import DeskResult
from consensus.modes.vote.schema import VoteResult
from consensus.runs.brief import Brief, sitting_out
from consensus.runs.events import Link, Output
from consensus.runs.export import Heading
from consensus.runs.result import Provider, Voice
from consensus.runs.state import CallRecord


class SeatRecord(Output, Voice):
    """A seat's last word, with its tokens and cost over the whole run."""


class Earned(Data):
    """The chance that a claim is true, or each option the right one, learned from outcomes."""

    p_agree: float | None = None
    p: dict[str, float] | None = Field(default=None, exclude_if=lambda chances: chances is None)
    outcomes: int
    sentence: str


class Record(VoteResult, BoardResult, DeskResult, Brief, Heading):
    """It has the fields of every mode's result, so that its shape is always the same."""

    form: str | None = None  # only a vote has one
    follows: str | None = None
    veiled: bool = False  # models, times and costs are withheld until the user picks
    earned: Earned | None = None
    cost_usd: float | None = None
    cost_complete: bool = True  # false if some call that was sent has no known cost
    unpriced: list[str] = []  # the seats of those calls, which are outside the budget
    cost_estimated: bool = False  # in part, as some attempt did not report what it used
    cost_sentence: str = ""
    sources: list[Link] = []
    providers: list[Provider]
    seats: list[SeatRecord]
    calls: list[CallRecord]

    @property
    def gist(self) -> str | None:
        """A vote's result in a word or a figure."""
        has_an_answer = self.form and self.verdict and self.verdict == FORMS[self.form].answered
        return self.headline if has_an_answer else self.verdict

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unseated_sentence(self) -> str | None:
        return sitting_out(self.unseated)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warning(self) -> str | None:
        return self.council.warning
