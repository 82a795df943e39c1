"""What the user has said of a run since. It is kept beside the log."""

from consensus.base.fields import Kind, Name
from consensus.base.schema import Schema
from consensus.reading.numbers import written

Truth = bool | float | str  # of a claim, a number or a choice


class Marks(Schema):
    kind: Kind | None = None
    tag: Name | None = None
    truth: Truth | None = None
    reviewed: Truth | None = None  # a person's answer to a table's row, which is no outcome
    came_to_pass: list[str] = []  # of a board's kill criteria

    @property
    def outcome(self) -> str:
        """The truth, to follow "It turned out"."""
        if isinstance(self.truth, bool):
            return str(self.truth).lower()
        return f"to be {written(self.truth) if isinstance(self.truth, float) else self.truth}"


class MarkChanges(Marks):
    ticks: dict[str, bool] = {}  # changes just these kill criteria, whatever else is ticked by now
