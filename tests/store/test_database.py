import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient

from frusta.scene.document import Document
from frusta.settings import Settings
from frusta.store import DatabaseSetupError, Store, tables
from frusta.store.database import SCHEMA_VERSIONS, VERSION_TABLE
from frusta.web.app import create_app

PRESETS = "/api/v1/presets"
SAVE = {"name": "a", "document": {}}


def serve(url):
    return TestClient(create_app(Settings(database=url)), base_url="http://127.0.0.1")


def test_the_migrations_build_the_declared_tables(store):
    with store.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == SCHEMA_VERSIONS[-1]


def test_workers_that_start_together_migrate_once(store):
    script = (
        "import sys, alembic.command; from frusta.store import Store; s = Store(sys.argv[1]);"
        "print(flush=True); input(); print(s.put_asset(sys.argv[2].encode()))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    workers = [
        subprocess.Popen([sys.executable, "-c", script, store.url, n], **pipes) for n in "abc"
    ]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write("\n")
    ids = [worker.communicate()[0].strip() for worker in workers]
    assert [store.get_asset(asset_id) for asset_id in ids] == [b"a", b"b", b"c"]


def test_a_current_database_is_used_without_alembic(other_store):
    other_store.put_asset(b"a")
    script = (
        "import sys; from frusta.store import Store; Store(sys.argv[1]).put_asset(b'b');"
        "assert 'alembic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, other_store.url], check=True)


def test_a_newer_database_is_refused_and_left_alone(store):
    store.create_preset("a", Document())
    with store.write() as connection:
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '99'"))
    with closing(Store(store.url)) as later, pytest.raises(DatabaseSetupError, match="newer"):
        later.create_preset("b", Document())
    with store.read() as connection:
        assert connection.scalars(sa.select(tables.presets.c.name)).all() == ["a"]
        assert connection.scalar(sa.text(f"SELECT * FROM {VERSION_TABLE}")) == "99"


def test_a_full_disk_is_a_503_and_loses_nothing(other_store):
    saved, _ = other_store.create_preset("a", Document())
    with serve(other_store.url) as client:
        # SQLite's own page limit gives the error that a full disk does.
        @sa.event.listens_for(client.app.state.store.engine, "connect")
        def fill(connection, _):
            connection.execute("PRAGMA max_page_count = 1")

        reply = client.post(PRESETS, json={"name": "b", "document": {"pasted": "x" * 40_000}})
        assert reply.status_code == 503
        assert "disk is full" in reply.json()["detail"][0]["msg"]
        assert client.get(f"{PRESETS}/{saved.id}").json()["name"] == "a"
        assert client.post("/api/v1/camera", json={}).status_code == 200


def test_math_goes_on_while_postgresql_is_down_and_presets_come_back_with_it(postgres):
    with serve(postgres.new_database()) as client:
        saved = client.post(PRESETS, json=SAVE).json()
        postgres.stop()
        try:
            for reply in (client.post(PRESETS, json=SAVE), client.get(f"{PRESETS}/{saved['id']}")):
                assert reply.status_code == 503
                assert "database is unavailable" in reply.json()["detail"][0]["msg"]
                assert str(postgres.port) not in reply.text
            assert client.post("/api/v1/camera", json={}).status_code == 200
            assert client.post("/api/v1/links", json={"document": {}}).status_code == 200
        finally:
            postgres.start()
        assert client.get(f"{PRESETS}/{saved['id']}").json()["name"] == "a"
