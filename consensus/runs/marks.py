"""What the user has said of a run since. It is kept beside the log."""

from consensus.base.fields import Kind, Name
from consensus.base.schema import Schema


class Marks(Schema):
    kind: Kind | None = None
    tag: Name | None = None
    truth: bool | None = None
    came_to_pass: list[str] = []  # of a board's kill criteria


class MarkChanges(Marks):
    ticks: dict[str, bool] = {}  # changes just these kill criteria, whatever else is ticked by now
