"""What the stored runs of the last 30 days have cost, by day and by provider."""

import time
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import sqlalchemy as sa

from consensus.base.schema import Data
from consensus.config import court
from consensus.store.database import Database
from consensus.store.tables import runs

_DAYS, _DAY_S = 30, 86400
_UNKNOWN = "Not recorded"


class Day(Data):
    day: date
    usd: dict[str, float]  # by provider


class Spending(Data):
    days: list[Day]
    usd: dict[str, float]  # by provider, the dearest first


def spending(database: Database, east_minutes: int) -> Spending:
    """A run counts on the day on which it was asked, in a zone so far east of UTC."""
    shift_s = 60 * east_minutes
    midnight = ((time.time() + shift_s) // _DAY_S - _DAYS + 1) * _DAY_S
    days = [defaultdict[str, float](float) for _ in range(_DAYS)]
    totals = defaultdict[str, float](float)
    query = sa.select(*runs.c["created_at", "spent", "cost_usd"])
    recent = query.where(runs.c.created_at >= midnight - shift_s, runs.c.cost_usd > 0)
    for at, spent, cost_usd in database.rows(recent):
        day = days[min(_DAYS - 1, int((at + shift_s - midnight) // _DAY_S))]
        for provider, usd in ({_UNKNOWN: cost_usd} if spent is None else spent).items():
            day[provider] += usd
            totals[provider] += usd
    labels = {p: p if p == _UNKNOWN else court.label(p) for p in totals}
    first = datetime.fromtimestamp(midnight, UTC).date()
    return Spending(
        days=[
            Day(day=first + timedelta(n), usd={labels[p]: usd for p, usd in day.items()})
            for n, day in enumerate(days)
        ],
        usd={labels[p]: totals[p] for p in sorted(totals, key=lambda p: -totals[p])},
    )
