"""The track record, as the API gives it."""

from consensus.fame.leaderboard import Rate
from consensus.schema import Data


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
    accuracy: float
    cost_share: float | None  # of asking every model; None where a price is unknown


class TrackRecord(Data):
    outcomes: int
    groups: dict[str, int]  # the tags and kinds, with their outcomes
    sentence: str
    models: list[Accuracy] = []
    methods: list[Accuracy] = []
    calibration: list[Bin] = []
    pairs: list[Pair] = []
    independent_votes: float | None = None
    usual_voters: float | None = None
    cheapest: LineUp | None = None
    suggested_weights: dict[str, float] = {}
