import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2

from tests.servers import serving

PRESETS = "/api/v1/presets"


def test_sigkill_loses_no_acknowledged_save(store):
    acknowledged, enough, numbers = {}, threading.Event(), itertools.count()

    def save_until_killed(server):
        try:
            while True:
                title = f"save {next(numbers)}"
                reply = server.post(PRESETS, json={"name": "n", "document": {"title": title}})
                acknowledged[reply.raise_for_status().json()["id"]] = title
                if len(acknowledged) >= 60:
                    enough.set()
        except httpx2.TransportError:
            pass

    with serving("--database", store.url) as server, ThreadPoolExecutor(6) as pool:
        savers = [pool.submit(save_until_killed, server) for _ in range(6)]
        enough.wait(30)
        server.process.kill()
        for saver in savers:
            saver.result()
    assert len(acknowledged) >= 60
    assert {i: store.get_preset(i).document.title for i in acknowledged} == acknowledged


def test_two_servers_on_one_postgresql_serve_each_others_presets(postgres):
    url = postgres.new_database()
    with serving("--database", url) as a, serving("--workers", 2, FRUSTA_DATABASE=url) as b:
        saved = a.post(PRESETS, json={"name": "from a", "document": {}}).json()
        path, key = f"{PRESETS}/{saved['id']}", {"Authorization": f"Bearer {saved['owner_key']}"}
        assert b.get(path).json()["name"] == "from a"
        assert b.put(path, json={"name": "from b", "document": {}}, headers=key).status_code == 200
        assert [item["name"] for item in a.get(PRESETS, headers=key).json()["items"]] == ["from b"]
        assert a.delete(path, headers=key).status_code == 204
        assert b.get(path).status_code == 404
