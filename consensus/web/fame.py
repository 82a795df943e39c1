"""The API for the Hall of Fame."""

from consensus.base.fields import Kind
from consensus.base.schema import Data
from consensus.fame.leaderboard import Contest, Leaderboard, Suggestion, leaderboard, suggest
from consensus.fame.track_schema import TrackRecord
from consensus.web.exchange import Api, engine

api = Api("fame", __name__, url_prefix="/api")


class Contests(Data):
    kind: Kind | None = None
    by: Contest | None = None
    member: str = ""


class Selection(Data):
    group: str | None = None


@api.call("GET /model-stats")
def model_stats(query: Contests) -> Leaderboard:
    """Each model's wins, time and cost, best first, in all and for each kind of question."""
    return leaderboard(engine().database, query.kind, query.by, query.member)


@api.call("GET /line-up")
def line_up(query: Contests) -> Suggestion:
    """The models that the leaderboard suggests."""
    return suggest(model_stats(query), engine().settings())


@api.call("GET /track-record")
def track(query: Selection) -> TrackRecord:
    """How each model and way of counting did on your outcomes. `group` is a tag, a kind or a
    table's file name."""
    from consensus.fame.track_record import track_record  # numpy is slow to import

    return track_record(engine().outcomes, engine().settings(), query.group)
