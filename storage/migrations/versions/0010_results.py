"""Each run's answer beside the gold one, and a view of them for SQL."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("runs", sa.Column("grade", sa.Text, nullable=False, server_default="null"))
    op.execute(
        """
        CREATE VIEW results AS
        SELECT id AS run_id, name, task,
               coalesce(nullif(json_extract(grade, '$.problem'), ''),
                        json_extract(display, '$.caption')) AS problem,
               coalesce(nullif(json_extract(spec, '$.recipe'), ''), method) AS method,
               model, simulated, json_extract(spec, '$.seed') AS seed, status,
               json_extract(grade, '$.gold') AS gold,
               CASE grade WHEN 'null' THEN solution
                          ELSE json_extract(grade, '$.predicted') END AS predicted,
               CASE WHEN status = 'solved' THEN 1
                    WHEN json_type(grade, '$.gold') = 'null'
                         AND json_type(grade, '$.predicted') IS NULL THEN NULL
                    WHEN status = 'failed' THEN 0 END AS correct,
               json_extract(grade, '$.f1') AS f1,
               json_extract(grade, '$.generated') AS generated,
               calls, tokens, parent, json_extract(spec, '$.settings') AS settings
        FROM runs WHERE NOT deleted
        """
    )
