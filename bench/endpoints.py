"""Every other endpoint by REST, with a small input and a large one."""

import json

import numpy as np

from bench.timing import site, times_ms

FEW = {"objects": [{}]}
MANY = {"objects": [{"mesh": "sphere", "position": [i % 16, i // 16, -20]} for i in range(256)]}


def opened_set(server, rng, count):
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, 3] = rng.normal(size=(count, 3))
    frames = [
        {"file_path": f"{i}.png", "transform_matrix": pose} for i, pose in enumerate(poses.tolist())
    ]
    files = {"files": ("transforms.json", json.dumps({"camera_angle_x": 0.7, "frames": frames}))}

    def send():
        return server.post("/api/v1/imports", files=files).raise_for_status()

    return send, send().json()["document"]


def bodies(rng, count, document, cameras):
    view = cameras["cameras"]
    points = rng.uniform(1, 99, (count, 3))
    return {
        "unproject": {"pixels": points[:, :2].tolist(), "depth": points[:, 2].tolist()},
        "cull": {"boxes": np.hstack([-points, 1 - points]).tolist()},
        "depth": {"format": "float32", "distances": points[:, 0].tolist()},
        "trace": {"point": points[0].tolist()},
        "convert": {"to": "unreal", "world": "convert"},
        "export": {"target": "blender", "world": "convert"},
        "links": {"document": document},
        "presets": {"name": "a", "document": document},
        "preview": {"document": document},
        "live": {"document": document},
        "camera-sets/names": {"asset": view["asset"], "q": "12"},
        "camera-sets/glyphs": {"cameras": view},
        "camera-sets/readings": {"document": cameras},
        "camera-sets/download": {"document": cameras, "format": "colmap"},
    }


def main():
    rng, columns = np.random.default_rng(), []
    with site() as server:
        for count, document in ((10, FEW), (10_000, MANY)):
            send, cameras = opened_set(server, rng, count)
            calls = {"imports": send}
            for path, body in bodies(rng, count, document, cameras).items():
                options = {
                    "content": json.dumps(body),
                    "headers": {"Content-Type": "application/json"},
                }
                calls[path] = lambda path=path, options=options: server.post(
                    f"/api/v1/{path}", **options
                ).raise_for_status()
            columns.append({path: np.median(times_ms(call, 5)) for path, call in calls.items()})
    print(f"{'median ms':22} {'10 items, 1 object':>20} {'10,000 items, 256 objects':>28}")
    for path, small in columns[0].items():
        print(f"{path:22} {small:20.1f} {columns[1][path]:28.1f}")
