"""What a target cannot express. The codes are stable, and docs/export.md lists them."""

from typing import NamedTuple

MESSAGES = {
    "distortion": "The lens distortion is left out: {target} gets the pinhole camera under it.",
    "distortion_terms": "{target} lacks some of this lens's terms, so the distortion is approximate.",
    "skew": "{target} has no skew, so the picture's rows are no longer sheared.",
    "oblique": "{target} has only plain near and far planes; these cross the view axis where the "
    "camera's do.",
    "mirror": "{target} cannot mirror a camera, so the picture is flipped back.",
    "orthographic": "{target} has no orthographic camera, so {instead}.",
    "principal_point": "{target} has no off-centre camera, so the view is centred.",
    "pixel_aspect": "{target} has only square pixels here, so the horizontal view changes.",
    "clip_planes": "{target} has no near or far plane.",
    "infinite_far": "{target} needs a finite far plane, so far is {far:g}.",
    "near_plane": "{target} cannot put the near plane so far back, so near is {near:g}.",
    "image_size": "{target} has no image size, only its shape.",
    "viewport_offset": "The viewport's x and y are left out: place the picture in its window.",
    "names": "{target} ends a name at its first space, so spaces became underscores.",
    "mixed_models": "{target} reads one camera model for a whole file, and this set has several.",
}


class Loss(NamedTuple):
    code: str
    message: str


def loss(code: str, target: str, **details: str | float) -> Loss:
    return Loss(code, MESSAGES[code].format(target=target, **details))
