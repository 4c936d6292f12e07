"""One turn of the live loop, as the page would see it."""

import orjson

from frusta.scene.examples import examples
from frusta.scene.library import Library
from frusta.scene.live import Turn, play
from frusta.web.replies import to_json


def turn(document, *edits, **more):
    """`document` is an example's id, or a document."""
    document = examples()[document] if isinstance(document, str) else document
    return orjson.loads(to_json(play(Turn(document=document, edits=edits, **more), Library())))


def setting(values):
    return {"op": "set", "values": values}
