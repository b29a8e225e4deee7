"""Steps are stored in compressed blocks. The bytes of each step stay as they were."""

import zlib
from itertools import groupby

import sqlalchemy as sa
from alembic import op
from msgspec.msgpack import encode

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    blocks = op.create_table(
        "step_blocks",
        sa.Column(
            "run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("first", sa.Integer, nullable=False),
        sa.Column("last", sa.Integer, primary_key=True),
        sa.Column("changes", sa.LargeBinary, nullable=False),
        sa.Column("whys", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    rows = connection.exec_driver_sql("SELECT run_id, step, change, why FROM steps ORDER BY 1, 2")
    for (run_id, _), block in groupby(rows, lambda row: (row.run_id, row.step // 256)):
        _, steps, changes, whys = zip(*block, strict=True)
        packed = [zlib.compress(encode(each)) for each in (changes, whys)]
        connection.execute(blocks.insert().values((run_id, steps[0], steps[-1], *packed)))
    op.drop_table("steps")
