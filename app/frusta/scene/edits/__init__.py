"""What a person can do to a document. Each edit is a small model with an `apply` method."""

from typing import Annotated, TypeAlias

from pydantic import Field

from frusta.scene.edits.moving import Drag, Frame, MovePlane, Nudge, Orbit, Pan, SetRange, Zoom
from frusta.scene.edits.objects import AddObject, CopyObject, RemoveObject
from frusta.scene.edits.opening import ChooseCamera, OpenLink, Paste
from frusta.scene.edits.restating import ChangeConvention, ChangeForm
from frusta.scene.edits.selecting import NextVertex, SelectAlong, SelectAt
from frusta.scene.edits.values import SetValues

Edit: TypeAlias = Annotated[
    SetValues
    | Orbit | Pan | Zoom | Nudge | Drag | MovePlane | SetRange | Frame
    | ChangeForm | ChangeConvention
    | AddObject | CopyObject | RemoveObject
    | SelectAt | SelectAlong | NextVertex
    | OpenLink | Paste | ChooseCamera,
    Field(discriminator="op"),
]  # fmt: skip
