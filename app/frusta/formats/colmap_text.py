"""COLMAP's .txt files. Other programs write them too, some with commas between the fields."""

import re
from collections.abc import Iterator

import numpy as np

from frusta.errors import InputError
from frusta.formats.colmap_records import IDENTITY, CameraRecord, Frame, Image, Pose, Rigs
from frusta.formats.found import Found
from frusta.formats.sources import Source
from frusta.formats.tables import columns, line_blocks
from frusta.geometry.arrays import Floats

_GAP = re.compile(r",?\s+|,")
_POINTS_END = re.compile(r"[\s,]-?\d+(\.0*)?,?$")


class _Fields:
    """One line's fields, taken from the left."""

    def __init__(self, number: int, line: str, most: int = 0) -> None:
        self.number, self.line = number, line
        self.left = _GAP.split(line, most)[::-1]

    def word(self, what: str) -> str:
        if not self.left:
            raise InputError(f"line {self.number} lacks its {what} (got {self.line[:200]!r})")
        return self.left.pop()

    def real(self, what: str) -> float:
        try:
            return float(word := self.word(what))
        except InputError:
            raise
        except ValueError:
            got = repr(word[:50])
            raise InputError(f"line {self.number}: {what} must be a number (got {got})") from None

    def whole(self, what: str) -> int:
        if not (value := self.real(what)).is_integer():
            raise InputError(f"line {self.number}: {what} must be a whole number (got {value})")
        return int(value)

    def pose(self) -> Pose:
        return [self.real(name) for name in ("QW", "QX", "QY", "QZ", "TX", "TY", "TZ")]


def _lines(source: Source, most: int = 0) -> Iterator[_Fields]:
    with source.open_text() as file:
        for number, line in enumerate(file, 1):
            if (line := line.strip()) and line[0] != "#":
                yield _Fields(number, line, most)


def cameras(source: Source, found: Found) -> dict[int, CameraRecord]:
    records: dict[int, CameraRecord] = {}
    for fields in _lines(source):
        found.spend("calibrations", 1)
        key, model = fields.whole("CAMERA_ID"), fields.word("MODEL").upper()
        size = fields.whole("WIDTH"), fields.whole("HEIGHT")
        record = CameraRecord(model, *size, [fields.real("PARAMS") for _ in fields.left[:]])
        if records.setdefault(key, record) != record:
            raise InputError(f"line {fields.number}: camera {key} is there twice")
    return records


def images(source: Source, found: Found) -> list[Image]:
    records, points_due = [], False
    for fields in _lines(source, 9):
        # Editors drop the empty line of an image with no points, so it is told by its shape.
        count = len(fields.left) + (len(_GAP.findall(fields.left[0][:200])) > 1) * 2
        if points_due and count % 3 == 0 and _POINTS_END.search(fields.line[-40:]):
            points_due = False
            continue
        found.spend("cameras", 1)
        key, pose, camera_id = fields.whole("IMAGE_ID"), fields.pose(), fields.whole("CAMERA_ID")
        records.append(Image(key, pose, camera_id, fields.word("NAME")))
        points_due = True
    return records


def points3d(source: Source, found: Found) -> tuple[Floats, Floats]:
    blocks = [np.empty((0, 6))]
    for lines in line_blocks(source, found):
        rows = [row for line in lines if (row := line.replace(",", " ").strip()) and row[0] != "#"]
        found.spend("points and vertices", len(rows))
        blocks.append(columns(rows, range(1, 7), "a point"))
    table = np.concatenate(blocks)
    if (table[:, 3:] % 1).any() or not 0 <= table[:, 3:].min(initial=0) <= table[:, 3:].max(
        initial=0
    ) < 256:
        raise InputError("a point's colour must be three whole numbers from 0 to 255")
    return table[:, :3], table[:, 3:]


def rigs(source: Source, found: Found) -> Rigs:
    poses = Rigs()
    for fields in _lines(source):
        rig_id = fields.whole("RIG_ID")
        for place in range(fields.whole("NUM_SENSORS")):
            kind, key = fields.word("SENSOR_TYPE"), fields.whole("SENSOR_ID")
            pose = IDENTITY if place == 0 else fields.pose() if fields.whole("HAS_POSE") else None
            if kind.upper() == "CAMERA" and pose:
                poses[rig_id, key] = pose
    return poses


def frames(source: Source, found: Found) -> list[Frame]:
    records = list[Frame]()
    for fields in _lines(source):
        _, rig_id, pose = fields.whole("FRAME_ID"), fields.whole("RIG_ID"), fields.pose()
        members = (
            (fields.word("SENSOR_TYPE").upper(), fields.whole("SENSOR_ID"), fields.whole("DATA_ID"))
            for _ in range(fields.whole("NUM_DATA_IDS"))
        )
        records.append((rig_id, pose, [(a, b) for kind, a, b in members if kind == "CAMERA"]))
    return records
