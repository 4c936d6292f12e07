import json
import re

HOSTILE = '</script><img src=x onerror="alert(1)">'


def test_the_html_carries_the_first_frame(client):
    boot = json.loads(
        re.search(r'type="application/json">(.*?)</script>', client.get("/").text, re.S)[1]
    )
    assert boot["first"]["frame"]["camera"]["eye"] == [0, 0, -200]
    assert set(boot["meshes"]) == {"f"}


def test_a_presets_page_has_a_card_and_keeps_its_text_as_text(client):
    body = {"name": HOSTILE, "document": {"title": HOSTILE, "description": HOSTILE}}
    preset = client.post("/api/v1/presets", json=body).json()["id"]
    for path in (f"/p/{preset}", f"/p/{preset}/1", f"/embed/{preset}"):
        html = client.get(path).text
        assert "<img src=x" not in html
        assert client.get(re.search(r'og:image" content="(.*?)"', html)[1]).content.startswith(
            b"\x89PNG"
        )
    assert {
        client.get(path).status_code for path in ("/p/none", f"/p/{preset}/2", "/embed/none")
    } == {404}


def test_the_socket_and_the_post_give_the_same_answer(client):
    turn = {"edits": [{"op": "orbit", "yaw_deg": 10, "pitch_deg": 5}]}
    with client.websocket_connect("ws://127.0.0.1/api/v1/live") as socket:
        socket.send_text("not json")
        assert "Invalid JSON" in socket.receive_json()["detail"][0]["msg"]
        socket.send_json(turn)
        assert socket.receive_json() == client.post("/api/v1/live", json=turn).json()
