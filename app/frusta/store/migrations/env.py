"""Run by Alembic, inside the locked transaction that `Database` opens."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
