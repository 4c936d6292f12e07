"""The OpenAPI schema: its examples run, no input gives a 500, and every reply matches it."""

import os
import subprocess
import sys
from pathlib import Path

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_schemathesis_finds_nothing(site, tmp_path):
    key = site.post("/api/v1/presets", json={"name": "a", "document": {}}).json()["owner_key"]
    options = {
        "--checks": CHECKS,
        "--phases": os.environ.get("SCHEMA_PHASES", "examples,fuzzing"),
        "--max-examples": os.environ.get("SCHEMA_EXAMPLES", "15"),
        "--seed": os.environ.get("SCHEMA_SEED", "1"),
        "--suppress-health-check": "all",
        "--header": f"Authorization: Bearer {key}",
    }
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{site.announced}openapi.json",
    ]
    command += [f"{name}={value}" for name, value in options.items()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_json_body_has_an_example_that_runs(site):
    document = site.get("/openapi.json").json()
    saved = site.post("/api/v1/presets", json={"name": "a", "document": {}}).json()
    headers, tried = {"Authorization": f"Bearer {saved['owner_key']}"}, 0
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                named = document["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
                example = (named | body["schema"]).get("examples", [None])[0]
                reply = site.request(
                    method, path.format(id=saved["id"]), json=example, headers=headers
                )
                assert reply.is_success, (path, reply.text)
                tried += 1
    assert tried > 15
