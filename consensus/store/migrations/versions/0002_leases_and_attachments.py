"""Leases, attachments kept by hash, each event's version, each run's form, answer and thread."""

import json

import sqlalchemy as sa
from alembic import op

from consensus.base.text import folded

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column(
        "events", sa.Column("version", sa.SmallInteger, nullable=False, server_default="1")
    )
    op.add_column("runs", sa.Column("form", sa.String))
    op.execute("UPDATE runs SET form = 'claim' WHERE mode = 'vote'")
    for name in ("options", "answer", "range", "outline", "votes", "reviewed", "spent", "outcome"):
        op.add_column("runs", sa.Column(name, sa.Text))
    op.add_column("runs", sa.Column("unit", sa.String))
    op.add_column("runs", sa.Column("share", sa.Double))
    op.add_column("runs", sa.Column("settled", sa.String))
    op.add_column("scores", sa.Column("range", sa.Text))
    failed = sa.text("status = 'failed'")
    op.create_index(
        "ix_scores_failed", "scores", ["run_id"], sqlite_where=failed, postgresql_where=failed
    )
    op.execute(
        """UPDATE runs SET answer = '"' || verdict || '"'"""
        " WHERE verdict <> 'NO_QUORUM' AND NOT split"
    )

    # A truth becomes JSON, as it may now be an option or a number.
    op.execute(
        "UPDATE runs SET outcome = CASE WHEN truth THEN 'true' WHEN NOT truth THEN 'false' END"
    )
    op.drop_index("ix_runs_truth", "runs")
    op.drop_column("runs", "truth")
    op.alter_column("runs", "outcome", new_column_name="truth")
    op.create_index("ix_runs_truth", "runs", ["truth"])

    op.add_column("runs", sa.Column("thread", sa.String))
    op.create_index("ix_runs_thread", "runs", ["thread", "created_at"])
    briefs = "SELECT id, data FROM runs JOIN events ON run_id = id WHERE seq = 1 AND follows > ''"
    for run_id, data in op.get_bind().execute(sa.text(briefs)).all():
        update = sa.text("UPDATE runs SET thread = :first WHERE id = :id")
        op.execute(update.bindparams(first=json.loads(data)["thread"][0]["id"], id=run_id))

    for run_id, text in op.get_bind().execute(sa.text("SELECT id, search_text FROM runs")).all():
        if not text.isascii():
            update = sa.text("UPDATE runs SET search_text = :text WHERE id = :id")
            op.execute(update.bindparams(text=folded(text), id=run_id))

    op.create_table(
        "attachments",
        sa.Column("sha256", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "run_attachments",
        sa.Column(
            "run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column(
            "sha256", sa.String, sa.ForeignKey("attachments.sha256"), primary_key=True, index=True
        ),
    )

    leases = op.create_table(
        "leases",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("token", sa.String, nullable=False),
        sa.Column("stop_requested", sa.Boolean, nullable=False),
    )
    op.execute(
        "INSERT INTO leases SELECT 'run', id, owner, id, stop_requested FROM runs"
        " WHERE status = 'running' AND owner IS NOT NULL"
    )
    batches = sa.text("SELECT key, data FROM shelves WHERE shelf = 'batch'")
    for name, data in op.get_bind().execute(batches).all():
        if owner := json.loads(data).get("owner"):
            held = {"name": name, "owner": owner, "token": name, "stop_requested": False}
            op.bulk_insert(leases, [{"kind": "batch", **held}])

    # Not in batch mode: SQLite would drop the table to copy it, and its events would go with it.
    op.drop_column("runs", "owner")
    op.drop_column("runs", "stop_requested")
