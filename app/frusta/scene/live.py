"""One turn of the live loop: a document and some edits in; the new document and its frame out.

Nothing is kept between turns, so any worker can answer any of them.
"""

import time
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, ValidationError

from frusta.camera.fields import Flag, Model, Vec2, items
from frusta.errors import InputError, first_problem
from frusta.scene.document import Document, portable
from frusta.scene.edits import Edit
from frusta.scene.edits.moving import Move
from frusta.scene.edits.opening import OpenLink, Paste
from frusta.scene.edits.restating import ChangeForm, not_kept
from frusta.scene.edits.values import SetValues, Values, with_values
from frusta.scene.frame import frame_of
from frusta.scene.library import Library
from frusta.scene.links import encode_fragment
from frusta.scene.observer import observer_orbit
from frusta.scene.staging import stage

# Of this thread's own processor time, so that a busy server drops nothing.
MAX_EDITING_S = 2.0


class Turn(Model):
    document: Document = Field(default_factory=Document)
    edits: Annotated[tuple[Edit, ...], items(None, 64)] = ()
    # Refused values that are still in their fields. Another edit may make them possible.
    drafts: Annotated[Values, AfterValidator(portable)] = Field(default_factory=dict)
    pointer: Vec2 | None = None
    known_warp: Annotated[str, Field(max_length=64)] | None = None
    want_link: Flag = False

    @property
    def is_quick(self) -> bool:
        """Whether this is a drag in a small scene: about a millisecond, and no database."""
        document = self.document
        small = len(document.objects) <= 8 and sum(item.count for item in document.objects) <= 2500
        plain = not document.asset_ids and document.camera.optics.lens is None
        return (
            small
            and plain
            and len(self.edits) <= 4
            and not self.drafts
            and all(map(_only_moves, self.edits))
        )


def _only_moves(edit: Edit) -> bool:
    if isinstance(edit, SetValues):
        return all(
            path.startswith("observer.")
            or (path.startswith("camera.") and isinstance(value, int | float))
            for path, value in edit.values.items()
        )
    return isinstance(edit, Move)


@np.errstate(all="ignore")
def play(turn: Turn, library: Library) -> dict[str, Any]:
    """An edit that cannot be made is reported and passed over: the rest still apply."""
    document, drafts = turn.document, dict(turn.drafts)
    reasons: dict[str, str] = {}
    notices: list[dict[str, str]] = []
    deadline = time.thread_time() + MAX_EDITING_S
    for number, edit in enumerate(turn.edits):
        if time.thread_time() > deadline:
            text = f"These edits took too long: the last {len(turn.edits) - number} were not made"
            notices.append({"op": edit.op, "level": "error", "text": text})
            break
        before = document
        if isinstance(edit, SetValues):
            document = _set(document, portable(edit.values), drafts, reasons)
        else:
            try:
                document = edit.apply(stage(document, library))
            except (InputError, ValidationError) as error:
                notices.append({"op": edit.op, "level": "error", "text": _reason(error)})
        if isinstance(edit, ChangeForm) and (lost := not_kept(before.camera, document.camera)):
            text = f"This form could not keep {', '.join(lost)}"
            notices.append({"op": edit.op, "level": "info", "text": text})
        moved = document.pasted is not None and document.camera != before.camera
        if moved and not isinstance(edit, Paste | OpenLink):
            document = document.replace(pasted=None)

    scene = stage(document, library)
    if document.observer.orbit is None:
        # Once framed, the observer stays put while the camera is edited.
        document = document.replace(observer=document.observer.replace(orbit=observer_orbit(scene)))
        scene = replace(scene, document=document)
    return {
        "document": document,
        "frame": frame_of(scene, turn.pointer, turn.known_warp),
        "drafts": drafts,
        "reasons": reasons,
        "notices": notices,
        "link": encode_fragment(document) if turn.want_link else None,
    }


def _set(document: Document, values: Values, drafts: Values, reasons: dict[str, str]) -> Document:
    """Try the values with the drafts and then alone. What fails becomes a draft itself."""
    for path in values:
        drafts.pop(path, None)
    for attempt in [drafts | values, values] if drafts else [values]:
        try:
            document = with_values(document, attempt)
        except (InputError, ValidationError) as error:
            if attempt is values:
                drafts.update(values)
                reasons.update(dict.fromkeys(values, _reason(error)))
        else:
            if attempt is not values:
                drafts.clear()
            break
    return document


def _reason(error: InputError | ValidationError) -> str:
    return str(error) if isinstance(error, InputError) else first_problem(error)["msg"]
