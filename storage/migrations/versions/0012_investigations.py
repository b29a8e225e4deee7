"""Rollouts, which are runs that no list shows, and what they and a judge found."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", sa.Column("rollout_of", sa.Text))
    op.create_index("ix_runs_rollout_of", "runs", ["rollout_of"])
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    op.create_table(
        "investigations",
        sa.Column("run_id", sa.Text, owner, primary_key=True),
        sa.Column("data", sa.Text, nullable=False),
    )
    view = op.get_bind().scalar(sa.text("SELECT sql FROM sqlite_master WHERE name = 'results'"))
    op.execute("DROP VIEW results")
    op.execute(f"{view.rstrip()} AND rollout_of IS NULL")
