"""The track record, as the API gives it."""

from consensus.base.schema import Data
from consensus.fame.leaderboard import Rate


class Accuracy(Data):
    name: str
    right: Rate


class Bin(Data):
    said: float
    happened: Rate


class Pair(Data):
    models: list[str]
    correlation: float


class LineUp(Data):
    models: list[str]
    accuracy: float  # on outcomes that it was not chosen on
    everyone: float  # the accuracy of all the models, on the same outcomes
    cost_share: float | None  # of asking every model; None where a price is unknown
    sentence: str


class TrackRecord(Data):
    outcomes: int
    groups: dict[str, int]  # the tags, kinds and tables, with their outcomes
    sentence: str
    models: list[Accuracy] = []
    methods: list[Accuracy] = []
    calibration: list[Bin] = []
    pairs: list[Pair] = []
    independent_votes: float | None = None
    usual_voters: float | None = None
    cheapest: LineUp | None = None
    suggested_weights: dict[str, float] = {}
    weights_note: str | None = None
