"""Files that expand hugely, and a short run of each fuzzer."""

import struct
import tracemalloc

import pytest

from frusta.errors import InputError, TooLargeError
from frusta.formats import found
from tests.formats import files
from tests.formats.files import Result
from tests.fuzz import readers
from tests.fuzz.links import fuzz_links


@pytest.mark.parametrize("reader", readers.READERS)
def test_fuzzed_files_open_or_are_refused(reader):
    tallies = readers.fuzz_reader(reader, 200)
    assert sum(tally.accepted for tally in tallies) > 1 < sum(tally.refused for tally in tallies)


def test_fuzzed_links_open_or_are_refused():
    assert all(tally.accepted and tally.refused for tally in fuzz_links(400))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.yml", readers.LAUGHS, "YAML may hold"),
        ("c.yml", "camera_matrix: " + "[\n" * 200_000, "32 deep"),
        ("c.yml", "camera_matrix: &a [*a]", "YAML may hold"),
        ("c.xml", readers.ENTITIES, "entities"),
        ("c.xml", "<camera_matrix>" * 5000 + "</camera_matrix>" * 5000, "32 deep"),
        ("t.json", '{"fl_x":' + "[" * 200_000, "recursion"),
        ("m.gltf", readers.CYCLE, "cycle"),
        ("m.gltf", readers.DIAMONDS, "a child twice"),
        ("m.gltf", readers.HUGE_SPARSE, "30,000,000 points"),
        ("m.gltf", readers.HUGE_INSTANCES, "500,000 parts"),
        ("m.ply", files.PLY_TEXT.replace("vertex 5", "vertex 29000000"), "ends before"),
        ("m.stl", bytes(80) + b"\xff" * 4, "too short"),
        ("points3D.bin", struct.pack("<Q", 2**63), "too short"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_expansion_is_refused_before_memory_is_taken(name, content, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"^{name}: .*{message}"):
            Result({name: content})
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("limit", "kinds"),
    [
        ("bytes", list(files.TEXT_FILES)),
        ("cameras", [kind for kind in files.TEXT_FILES if kind not in ("obj", "ply", "stl")]),
        ("points and vertices", ["colmap", "obj", "ply", "stl", "gltf"]),
        ("triangles", ["obj", "ply", "stl", "gltf"]),
    ],
)
def test_every_reader_keeps_to_the_limits(limit, kinds, monkeypatch):
    monkeypatch.setitem(found.LIMITS, limit, 0)
    for kind in kinds:
        with pytest.raises(TooLargeError, match=f"one import may hold 0 {limit}"):
            Result(files.TEXT_FILES[kind])
