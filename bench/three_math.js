// three.js's side of bench/batches.py: node three_math.js FOLDER
import { readFileSync, writeFileSync } from "node:fs";
import { Box3, Frustum, Matrix4, Vector3 } from "three";

const folder = process.argv[2];
const read = (name) => new Float64Array(new Uint8Array(readFileSync(`${folder}/${name}`)).buffer);
const [view, projection] = ["view", "projection"].map((name) => new Matrix4().set(...read(name)));
const clipFromWorld = projection.clone().multiply(view);
const [points, bounds, [width, height, near, far]] = ["points", "boxes", "sizes"].map(read);
const count = points.length / 3;

function project() {
  const [pixels, depth, visible] = [
    new Float64Array(2 * count),
    new Float64Array(count),
    new Uint8Array(count),
  ];
  const point = new Vector3();
  for (let i = 0; i < count; i++) {
    point.fromArray(points, 3 * i).applyMatrix4(view);
    depth[i] = -point.z;
    point.applyMatrix4(projection);
    pixels[2 * i] = ((1 + point.x) * width) / 2;
    pixels[2 * i + 1] = ((1 - point.y) * height) / 2;
    visible[i] =
      depth[i] >= near && depth[i] <= far && Math.abs(point.x) <= 1 && Math.abs(point.y) <= 1;
  }
  return { pixels, visible };
}

function cull() {
  const frustum = new Frustum().setFromProjectionMatrix(clipFromWorld);
  const [box, kept] = [new Box3(), new Uint8Array(count)];
  for (let i = 0; i < count; i++) {
    box.min.fromArray(bounds, 6 * i);
    box.max.fromArray(bounds, 6 * i + 3);
    kept[i] = frustum.intersectsBox(box);
  }
  return { kept };
}

/** As side_by_side has it: the median of the best of three, once the JIT is warm. */
function time(work) {
  for (const [name, array] of Object.entries(work())) writeFileSync(`${folder}/${name}`, array);
  for (let i = 0; i < Math.min(3e6 / count, 20_000); i++) work();
  const once = () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  };
  return Array.from({ length: 7 }, () => Math.min(once(), once(), once())).sort((a, b) => a - b)[3];
}

console.log(JSON.stringify({ project: time(project), cull: time(cull) }));
