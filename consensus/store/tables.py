"""The store's tables. A change here needs a migration, and a new HEAD."""

import json
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

HEAD = "0002"
FAILED = sa.text("status = 'failed'")  # an index is only used for these very words
metadata = sa.MetaData()


class Json(sa.TypeDecorator[Any]):
    """As text, by which PostgreSQL can group, unlike its own JSON."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else _parsed(value)


_parsed = lru_cache(maxsize=256)(json.loads)  # a run's are read again with each of its seats


# A summary of each run's log, for the history.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("created_at", sa.Double, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("mode", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False, index=True),
    sa.Column("form", sa.String),
    sa.Column("options", Json),  # their names
    sa.Column("unit", sa.String),
    sa.Column("verdict", sa.String),
    sa.Column("answer", Json),
    sa.Column("range", Json),
    sa.Column("outline", sa.Text),  # of a vote that has ended
    sa.Column("votes", sa.Text),  # likewise: each seat's first, as JSON
    sa.Column("share", sa.Double),  # of the weight cast, on the answer's side
    sa.Column("settled", sa.String),
    sa.Column("split", sa.Boolean, nullable=False),
    sa.Column("cost_usd", sa.Double),
    sa.Column("spent", Json),  # that cost by provider. An import has none of its own
    sa.Column("follows", sa.String, index=True),
    sa.Column("thread", sa.String),  # the id of its conversation's first run, if it is a follow-up
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("truth", Json, index=True),
    sa.Column("reviewed", Json),
    sa.Column("tag", sa.String),
    sa.Column("marks", sa.Text, nullable=False),
    sa.Column("marked_at", sa.Double, index=True),
    sa.Column("series", sa.String),  # the batch or the task that asked it
    sa.Column("veiled", sa.Boolean, nullable=False),
    sa.Column("search_text", sa.Text, nullable=False),  # without capitals or accents
    sa.Index("ix_runs_series", "series", "created_at"),
    sa.Index("ix_runs_thread", "thread", "created_at"),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("type", sa.String, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
    sa.Column("version", sa.SmallInteger, nullable=False, server_default="1"),
)

# Each document, picture and earlier turn once, however many runs hold it.
attachments = sa.Table(
    "attachments",
    metadata,
    sa.Column("sha256", sa.String, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

run_attachments = sa.Table(
    "run_attachments",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("sha256", sa.ForeignKey("attachments.sha256"), primary_key=True, index=True),
)

# Which process holds each run, batch and task that is being worked on.
leases = sa.Table(
    "leases",
    metadata,
    sa.Column("kind", sa.String, primary_key=True),
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("token", sa.String, nullable=False),
    sa.Column("stop_requested", sa.Boolean, nullable=False),
)

# How each seat did in each run that has ended, for the Hall of Fame.
scores = sa.Table(
    "scores",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("seat", sa.String, primary_key=True),
    sa.Column("model", sa.String, nullable=False),
    sa.Column("provider", sa.String, nullable=False),
    sa.Column("member", sa.String, index=True),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("vote", sa.String),
    sa.Column("range", Json),
    sa.Column("confidence", sa.Double),
    sa.Column("counts_as_run", sa.Integer, nullable=False),  # 0 for a model's second seat
    sa.Column("abstained", sa.Integer, nullable=False),
    sa.Column("picked", sa.Double),  # 1 or 0, or null where there was no such contest
    sa.Column("ranked_first", sa.Double),  # likewise; a tie shares the 1
    sa.Column("seconds", sa.Double),
    sa.Column("cost_usd", sa.Double),
    # It holds all that the leaderboard sums, in the order in which it is grouped.
    sa.Index(
        "ix_scores_leaderboard",
        *("model", "kind", "counts_as_run", "abstained", "picked", "ranked_first"),
        *("seconds", "cost_usd"),
    ),
    sa.Index("ix_scores_failed", "run_id"),  # of the FAILED alone, as its migration has it
)

# Named items: members, packs, prompts, tasks and batches.
shelves = sa.Table(
    "shelves",
    metadata,
    sa.Column("shelf", sa.String, primary_key=True),
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("data", sa.Text, nullable=False),
)

# For teams alone: who is alive, and the calls that count toward a shared rate limit.
processes = sa.Table(
    "processes",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
)

recent_calls = sa.Table(
    "recent_calls",
    metadata,
    sa.Column("route", sa.String, nullable=False, index=True),
    sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
)
