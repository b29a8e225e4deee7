"""The trash, and what lets a run be deleted without reading all the others."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("runs", sa.Column("trashed_at", sa.Text))
    op.create_index("ix_runs_defaults", "runs", ["defaults"])
    op.create_index("ix_lineage_source_id", "lineage", ["source_id"])
    op.create_table(
        "passage_uses",
        sa.Column(
            "run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("hash", sa.Text, primary_key=True, index=True),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT OR IGNORE INTO passage_uses "
        "SELECT j.run_id, e.value FROM journal j, json_each(j.passages) e"
    )
