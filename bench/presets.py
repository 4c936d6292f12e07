"""Loading and listing by REST with 100,000 presets stored, against 100.

python -m bench.presets [EMPTY_DATABASE_URL EMPTY_DATABASE_URL]; the default is temporary SQLite.
"""

import random
import sys
import tempfile
from collections.abc import Callable

from fastapi.testclient import TestClient

from bench.timing import side_by_side
from frusta.scene.document import Document
from frusta.scene.links import document_json
from frusta.settings import Settings
from frusta.store import tables
from frusta.store.presets import latest_columns
from frusta.web.app import create_app

PRESETS = "/api/v1/presets"


def requests_on(url: str, count: int) -> dict[str, Callable[[], object]]:
    """One owner has every preset, which is the worst case for a listing."""
    app = create_app(Settings(database=url))
    store, rng, text = app.state.store, random.Random(1), document_json(Document()).decode()
    _, key = store.create_preset("first", Document())
    ids = [f"{rng.getrandbits(64):016x}" for _ in range(count - 1)]
    with store.write() as connection:
        owner = connection.scalar(tables.owners.select())
        rows = [latest_columns(f"Shot {i}", i) | {"id": id_} for i, id_ in enumerate(ids)]
        connection.execute(tables.presets.insert().values(owner=owner, revision=1), rows)
        rows = [
            {"preset_id": r["id"], "name": r["name"], "saved_us": r["updated_us"]} for r in rows
        ]
        connection.execute(tables.revisions.insert().values(revision=1, document=text), rows)
        if not store.is_sqlite:  # As autovacuum would have done by now.
            connection.exec_driver_sql("ANALYZE")
    headers = {"Authorization": f"Bearer {key}"}
    client = TestClient(app, base_url="http://127.0.0.1", headers=headers).__enter__()
    paths = {
        "load": lambda: f"/{rng.choice(ids)}",
        "list, first page": lambda: "",
        "list, last page": lambda: f"?cursor=50-{ids[50]}",
        "search that reads every name": lambda: "?q=nothing",
    }
    return {
        name: lambda path=path: client.get(PRESETS + path()).raise_for_status()
        for name, path in paths.items()
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        urls = sys.argv[1:] or [f"sqlite:///{folder}/{name}.db" for name in ("few", "many")]
        few, many = requests_on(urls[0], 100), requests_on(urls[1], 100_000)
        for name in few:
            small, large = side_by_side(few[name], many[name], rounds=100, each=1)
            print(f"{name:30} {small:6.2f} ms {large:7.2f} ms {large / small:6.2f}×")


if __name__ == "__main__":
    main()
