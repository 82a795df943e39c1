"""The API for the Hall of Fame."""

from pydantic import Field

from consensus.base.fields import Kind
from consensus.base.schema import Data
from consensus.fame.leaderboard import Contest, Leaderboard, Suggestion, leaderboard, suggest
from consensus.fame.spending import Spending, spending
from consensus.fame.track_schema import TrackRecord
from consensus.web.exchange import Api, engine

api = Api("fame", __name__, url_prefix="/api")


class Contests(Data):
    kind: Kind | None = None
    by: Contest | None = None
    member: str = ""


class Selection(Data):
    group: str | None = None


class Zone(Data):
    east_minutes: int = Field(default=0, ge=-900, le=900)  # of UTC


@api.call("GET /spending")
def spent(query: Zone) -> Spending:
    """The last 30 days' cost, by day and by provider."""
    return spending(engine().database, query.east_minutes)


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
