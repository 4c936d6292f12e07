"""Alembic migrations. A new one is also added to `database.SCHEMA_VERSIONS`."""
