"""The peers for bench/http.py: what anyone would write with FastAPI, pydantic and numpy."""

import numpy as np
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

app = FastAPI()


class Points(BaseModel):
    pixel_from_world: list[list[float]]
    limits: tuple[float, float, float, float]
    points: list[tuple[float, float, float]]


class Projected(BaseModel):
    pixels: list[list[float]]
    depth: list[float]
    visible: list[bool]


@app.post("/project")
def project(body: Points) -> Projected:
    matrix, (width, height, near, far) = np.array(body.pixel_from_world), body.limits
    image = np.array(body.points) @ matrix[:, :3].T + matrix[:, 3]
    pixels, depth = image[:, :2] / image[:, 2:], image[:, 2]
    on_image = ((pixels >= 0) & (pixels <= [width, height])).all(axis=1)
    visible = on_image & (depth >= near) & (depth <= far)
    return Projected(pixels=pixels.tolist(), depth=depth.tolist(), visible=visible.tolist())


@app.post("/echo")
async def echo(request: Request) -> Response:
    return Response(await request.body(), media_type="application/octet-stream")
