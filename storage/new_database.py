"""Writes the SQL that makes a new file. Run `python -m storage.new_database` after a migration."""

from sqlalchemy import create_engine

from storage.database import NEW_DATABASE, REVISIONS, upgrade

HEADING = "-- Written by storage/new_database.py, from the migrations. Do not edit it.\n\n"


def from_migrations() -> str:
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        query = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY type = 'index', name"
        statements = list(connection.exec_driver_sql(query).scalars())
    statements.append(f"INSERT INTO alembic_version VALUES ('{REVISIONS[-1]}')")
    return HEADING + "\n".join(f"{each.strip()};\n" for each in statements).replace(" \n", "\n")


if __name__ == "__main__":
    NEW_DATABASE.write_text(from_migrations(), "utf-8")
