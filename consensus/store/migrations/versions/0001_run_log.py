"""Runs, their events and scores, and the shelves."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("mode", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False, index=True),
        sa.Column("verdict", sa.String),
        sa.Column("split", sa.Boolean, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.Column("follows", sa.String, index=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("truth", sa.Boolean, index=True),
        sa.Column("tag", sa.String),
        sa.Column("marks", sa.Text, nullable=False),
        sa.Column("marked_at", sa.Double, index=True),
        sa.Column("series", sa.String),
        sa.Column("veiled", sa.Boolean, nullable=False),
        sa.Column("owner", sa.String),
        sa.Column("stop_requested", sa.Boolean, nullable=False),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Index("ix_runs_series", "series", "created_at"),
    )

    op.create_table(
        "events",
        sa.Column(
            "run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("type", sa.String, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
    )

    op.create_table(
        "scores",
        sa.Column(
            "run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("seat", sa.String, primary_key=True),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("provider", sa.String, nullable=False),
        sa.Column("member", sa.String, index=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("vote", sa.String),
        sa.Column("confidence", sa.Double),
        sa.Column("counts_as_run", sa.Integer, nullable=False),
        sa.Column("abstained", sa.Integer, nullable=False),
        sa.Column("picked", sa.Double),
        sa.Column("ranked_first", sa.Double),
        sa.Column("seconds", sa.Double),
        sa.Column("cost_usd", sa.Double),
        sa.Index(
            "ix_scores_leaderboard",
            *("model", "kind", "counts_as_run", "abstained", "picked", "ranked_first"),
            *("seconds", "cost_usd"),
        ),
    )

    op.create_table(
        "shelves",
        sa.Column("shelf", sa.String, primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("data", sa.Text, nullable=False),
    )

    op.create_table(
        "processes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    )

    op.create_table(
        "recent_calls",
        sa.Column("route", sa.String, nullable=False, index=True),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
    )
