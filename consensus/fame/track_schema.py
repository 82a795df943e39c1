"""The track record, as the API gives it."""

from consensus.base.schema import Data
from consensus.counting.intervals import Rate


class Accuracy(Data):
    name: str
    right: Rate
    cost_usd: float | None = None  # of one of a model's votes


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


class Accuracies(Data):
    outcomes: int
    sentence: str
    models: list[Accuracy] = []
    methods: list[Accuracy] = []
    suggested_weights: dict[str, float] = {}


class Error(Data):
    name: str
    estimates: int
    error: float | None  # the median, as a share of the truth. None if every truth was 0
    held: Rate  # how often its range held the truth


class Errors(Data):
    outcomes: int
    sentence: str
    errors: list[Error]  # the council's first, and then each model's


class TrackRecord(Accuracies):
    """On claims, with the other forms apart. `outcomes` counts them all."""

    groups: dict[str, int]  # the tags, kinds and tables, with their outcomes
    calibration: list[Bin] = []
    pairs: list[Pair] = []  # the most alike first
    independent_votes: float | None = None
    usual_voters: float | None = None
    cheapest: LineUp | None = None
    weights_note: str | None = None
    choices: Accuracies | None = None
    numbers: Errors | None = None
