"""Beliefs, for people who query with SQL."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "beliefs",
        sa.Column(
            "run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("step", sa.Integer, primary_key=True),
        sa.Column("location", sa.Text, primary_key=True),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("p", sa.Float, nullable=False),
        sa.Column("entropy", sa.Float, nullable=False),
    )
