"""A recorded program: how to run it again, and what it exchanged with its servers."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def _run_id() -> sa.Column[str]:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run_id", sa.Text, owner, primary_key=True)


def upgrade() -> None:
    parts = ("launch", "ignored", "corrections", "breakpoints", "groups", "output", "difference")
    op.create_table(
        "programs", _run_id(), *(sa.Column(name, sa.Text, nullable=False) for name in parts)
    )
    op.create_table(
        "exchanges",
        _run_id(),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("step", sa.Integer),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
