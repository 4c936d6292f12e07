"""Calls such as `gluPerspective(...)` and `glm::lookAt(...)`, as the matrices that they return."""

import math
import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from frusta.analysis.decode.clip import Choice, choice_of, in_clip_space
from frusta.analysis.decode.expressions import Names, Value, split_list
from frusta.analysis.decode.printed import Printed, amount, amounts
from frusta.analysis.decode.rig import Fault, Repair
from frusta.camera.conventions import Convention, DepthRange, convention_of
from frusta.camera.poses import LookAt
from frusta.geometry.projections import Window, orthographic, perspective

_MAX_CALLS = 24
_CALL = re.compile(r"(?<![\w.:])([A-Za-z_][\w.:]*+) ?\(", re.ASCII)
_KIND = re.compile(r"perspective|frustum|ortho|lookat|lookto|position\.set|up\.set")
_REMARK = re.compile(r"(?<!\S)//(?! ?\d++\s*[,)])[^\n]*+|/\*[^*]{0,200}+\*/|#(?!define)[^\n]*+")
_FLIP_Y = re.compile(r"\[1\] ?\[1\] ?(?:\*= ?-1|= ?-)")
_AXIS_SET = re.compile(r"cam\w{0,8}\.position\.([xyz]) ?=")
_KEYWORD = re.compile(r"^\s*+\w++ ?[=:](?!:)")
_TAKES_DEGREES = re.compile(r"^glu|camera$|matrix4x4\.perspective$")
_TAKES_RADIANS = re.compile(r"glm|^xm|^d3dx|mat4|create|[lr]h")


@dataclass
class Calls:
    """What a text's calls and named values add up to."""

    rest: str
    """The text without them."""
    view: Printed | None = None
    projection: Printed | None = None
    distance: float | None = None
    convention: Choice | None = None
    faults: list[Fault] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """Arguments whose values the text does not give."""


def read_calls(text: str, names: Names, stated: Convention | None, aspect: float) -> Calls:
    """`aspect` stands in for one that the text does not give."""
    code, calls = _REMARK.sub(lambda remark: " " * len(remark[0]), text), Calls(text)
    found = ((m, m[1].lower().replace("_", "").replace("::", ".")) for m in _CALL.finditer(code))
    aim: dict[str, Any] = {}
    looks = "lookat"
    for match, name in islice(((m, n) for m, n in found if _KIND.search(n)), _MAX_CALLS):
        sources, end = split_list(code, match.end())
        sources = [_KEYWORD.sub("", source).strip() for source in sources if source.strip()]
        in_c = "::" in match[1] or name.startswith(("gl", "xm", "d3dx", "matrix4x4."))
        in_c = in_c and not match[1].startswith("glm.") and "import " not in code
        values = [names.read(source, truncate=in_c) for source in sources]
        if "look" in name or name.endswith(".set"):
            aim |= _aim(name, values)
            looks = name if "look" in name else looks
        elif calls.projection is None:
            meant = [names.read(source) for source in sources]
            rules = _clip_space(name, len(values), code, stated, calls)
            _projection(calls, name, values, meant, rules, aspect)
        else:
            continue
        skip = int(len(values) in (5, 7, 10) or ("look" in name and len(values) == 4))
        pairs = list(zip(sources, values, strict=True))[skip:]
        calls.unknown += [source[:40] for source, value in pairs if value is None]
        calls.rest = calls.rest[: match.end()] + " " * (end - match.end()) + calls.rest[end:]

    if calls.projection is None and names.number("fov", "fovy", "fieldofview", "yfov"):
        keys = (("fov", "fovy", "fieldofview", "yfov"), ("aspect", "aspectratio"))
        values = [names.number(*key) for key in (*keys, ("near", "znear"), ("far", "zfar"))]
        rules = _clip_space("perspective", 4, code, stated, calls)
        _projection(calls, "perspective", values, values, rules, aspect)
    if calls.projection is not None and _FLIP_Y.search(code):
        _flip_y(calls)
    if axes := {
        m[1]: names.read(split_list(code, m.end(), ";\n")[0][0])
        for m in islice(_AXIS_SET.finditer(code), 3)
    }:
        aim.setdefault("eye", _vector([axes.get(axis, 0) for axis in "xyz"]))
    if not aim.get("target") and (target := _vector([names.get("target", "center", "lookat")])):
        eye = _vector([names.get("eye", "position", "camerapos", "pos")])
        aim = {"eye": eye, "target": target, "up": _vector([names.get("up")])} | aim
    if aim.get("eye"):
        _look_at(calls, aim, looks, code, stated)
    return calls


def _vector(values: list[Value]) -> tuple[float, ...] | None:
    parts = values[0] if values and isinstance(values[0], tuple) else values
    usable = [float(v) for v in parts if isinstance(v, int | float) and abs(v) < 1e30]
    return tuple(usable) if len(usable) == len(parts) == 3 else None


def _aim(name: str, values: list[Value]) -> dict[str, Any]:
    if len(values) in (4, 10):  # The first is the matrix to fill.
        values = values[1:]
    step = 1 if any(isinstance(value, tuple) for value in values) else 3
    vectors = [_vector(values[i : i + step]) for i in range(0, len(values), step)]
    if name.endswith(".set"):
        key = "up" if name.endswith("up.set") else "eye"
        return {key: vectors[0]} if vectors and "cam" in name else {}
    if len(vectors) == 1:
        return {"target": vectors[0]}
    if len(vectors) != 3 or vectors[0] is None or vectors[1] is None:
        return {}
    eye, target = vectors[0], vectors[1]
    target = tuple(np.add(eye, target).tolist()) if "lookto" in name else target
    return {"eye": eye, "target": target, "up": vectors[2]}


def _is_left_handed(name: str, code: str) -> bool:
    by_default = "glm" in name and "GLM_FORCE_LEFT_HANDED" in code and "rh" not in name
    return by_default or re.search(r"lh|lefthanded", name) is not None


def _clip_space(
    name: str, count: int, code: str, stated: Convention | None, calls: Calls
) -> Convention:
    """The axes and depth range of the matrix that this function makes."""
    depth: DepthRange = "-1..1"
    if name.endswith(("no", "rhgl")) or re.match(r"gl[ufo]|babylon|matrix4x4\.[pof]", name):
        pass
    elif (
        (re.search(r"zo$|^xm|^d3dx|create|[lr]h$", name) and ("glm" not in name or "zo" in name))
        or "GLM_FORCE_DEPTH_ZERO_TO_ONE" in code
        or (name == "mat4.perspective" and count == 4)
    ):
        depth = "0..1"
    elif stated and stated.depth == "0..1":
        depth = "0..1"
        calls.reasons.append(f"The call is taken to be built for {stated.label}'s depth, 0..1.")
    if _is_left_handed(name, code):
        base = "direct3d" if depth == "0..1" else "babylon"
    else:
        base = "webgpu" if depth == "0..1" else "threejs" if name.endswith("camera") else "opengl"
    calls.convention = base
    return convention_of(base)


def _projection(
    calls: Calls,
    name: str,
    given: list[Value],
    meant: list[Value],
    rules: Convention,
    aspect: float,
) -> None:
    by_fov = "perspective" in name and "offcenter" not in name
    counts = (3,) if "infinite" in name else (4,) if by_fov else (6, 4)
    counts = (5,) if "glm.perspectivefov" in name else counts
    if given and given[0] is None and len(given) - 1 in counts:  # The matrix to fill.
        given, meant = given[1:], meant[1:]
    if len(given) not in counts or any(isinstance(value, tuple) for value in (*given, *meant)):
        return
    numbers: list[Any] = [np.float64(v) if isinstance(v, int | float) else None for v in given]
    if by_fov:
        ratio: Any = meant[1]
        if len(numbers) == 5:
            sized = numbers[1] is not None and numbers[2] is not None
            numbers[1:3] = [ratio := numbers[1] / numbers[2] if sized else None]
        fov, used, near, far = (*numbers, np.inf)[:4]
        if fov is not None:
            near, far = 0.1 if near is None else near, 100.0 if far is None else far
            ratios = (aspect, aspect) if used is None or ratio is None else (used, ratio)
            _perspective(calls, name, rules, fov, ratios, near, far)
    elif None not in numbers:
        if len(numbers) == 4 and re.match("xm|d3dx|.*create", name):
            numbers[:2] = Window.centred(numbers[0] / 2, numbers[1] / 2)
        left, right, bottom, top, near, far = (*numbers, np.float64(-1), np.float64(1))[:6]
        window = Window(left, right, *((top, bottom) if name.endswith("camera") else (bottom, top)))
        if "ortho" in name:
            calls.projection = in_clip_space(orthographic(window, near, far), rules)
        else:
            window = Window(*(edge / near if near else edge for edge in window))
            calls.projection = in_clip_space(perspective(window, near, far), rules)
    if calls.projection is not None:
        calls.reasons.append(f"The projection comes from a call, with depth {rules.depth}.")


def _perspective(
    calls: Calls,
    name: str,
    rules: Convention,
    fov: float,
    ratios: tuple[float, float],
    near: float,
    far: float,
) -> None:
    def matrix(fov_rad: float, ratio: float, near: float) -> Printed:
        half = np.tan(fov_rad / 2)
        window = Window.centred(half * ratio, half)
        internal = perspective(window, np.float64(near), None if far == np.inf else far)
        internal[:2, 2] = 0
        return in_clip_space(internal, rules)

    in_degrees = bool(_TAKES_DEGREES.search(name)) or (
        not _TAKES_RADIANS.search(name) and fov > 3.2
    )
    fov_rad, (used, ratio) = np.radians(fov) if in_degrees else fov, ratios
    calls.projection = matrix(fov_rad, used, near)
    faults = []
    if not in_degrees and math.pi < fov < 180:
        message = f"The fov of {fov:g} is in degrees, and this function takes radians."
        faults.append(("angle_units", message, f"Use a fov of {fov:g}°"))
        fov_rad = math.radians(fov)
    if used != ratio and 1 / 20 < ratio < 20:
        message = f"The aspect is an integer division, which gives {used:g}, not {amount(ratio)}."
        faults.append(("aspect", message, f"Use an aspect of {amount(ratio)}"))
        used = ratio
    if near <= 0 < far:
        message = f"Near is {near:g}. A perspective needs it above 0, or depth is lost."
        near = min(0.1, far / 1000)
        faults.append(("near_far", message, f"Set near to {near:g}"))
    changes = {"projection": matrix(fov_rad, used, near)}
    calls.faults += [
        Fault(code, message, Repair(label, changes)) for code, message, label in faults
    ]


def _flip_y(calls: Calls) -> None:
    """As `proj[1][1] *= -1` does, for Vulkan."""
    assert calls.projection is not None and calls.convention is not None
    # The faults of one call share one repaired matrix.
    for matrix in (calls.projection, *(f.repair.changes["projection"] for f in calls.faults[:1])):
        matrix.values[1, 1] *= -1
    rules = convention_of(calls.convention)
    base = "vulkan" if rules.handedness > 0 else rules.name
    calls.convention = choice_of(base, rules.depth, "down")


def _look_at(
    calls: Calls, aim: dict[str, Any], name: str, code: str, stated: Convention | None
) -> None:
    unsaid = name == "lookat" and stated is not None
    left_handed = _is_left_handed(name, code)
    rules = stated if stated and unsaid else convention_of("direct3d" if left_handed else "opengl")
    eye, up = aim["eye"], aim.get("up")
    target = aim.get("target") or tuple((eye - rules.world_axes[:, 2]).tolist())

    def matrix(**fields: Any) -> Printed | None:
        try:
            return Printed.computed(rules.view_from_internal @ LookAt(**fields).place(rules)[1])
        except ValueError:
            return None

    calls.view, calls.distance = matrix(eye=eye, target=target, up=up), math.dist(eye, target)
    calls.convention = calls.convention or rules.name
    calls.reasons.append("The view comes from an eye and a target.")
    if calls.view is None:
        calls.view = Printed.computed(np.full((4, 4), np.nan))
        if mended := matrix(eye=eye, target=target):
            way = amounts(np.subtract(target, eye))
            message = (
                f"Up {amounts(up or ())} lies along the view direction {way}, "
                "so the look-at has no right axis and returns NaN or zeros."
            )
            repair = Repair("Use an up that is not along the view", {"view": mended})
            calls.faults.insert(0, Fault("up_along_view", message, repair))
