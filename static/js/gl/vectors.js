// Small helpers over arrays and DOMMatrix, which holds float64.
/** @import {Rows, Vec} from "../types.js" */

/** A 3x3 or 4x4 by rows. @param {Rows} rows */
export function matrixOf(rows) {
  const entry = (/** @type {number} */ i) => rows[i % 4]?.[i >> 2] ?? Number(i === 15);
  return new DOMMatrix(Array.from({ length: 16 }, (_, i) => entry(i)));
}

/** @param {DOMMatrix} matrix @param {number} index @returns {Vec} */
export function column(matrix, index) {
  return Array.from(matrix.toFloat64Array().subarray(4 * index, 4 * index + 3));
}

/** @param {DOMMatrix} matrix @param {ArrayLike<number>} point */
export function transformed(matrix, point) {
  return matrix.transformPoint({ x: point[0], y: point[1], z: point[2] });
}

/** @param {DOMMatrix} matrix @param {ArrayLike<number>} offset */
export function translated(matrix, offset) {
  return matrix.translate(offset[0], offset[1], offset[2]);
}

/** a + scale·b @param {Vec} a @param {Vec} b @returns {Vec} */
export function plus(a, b, scale = 1) {
  return a.map((value, i) => value + scale * b[i]);
}

/** @param {Vec} a @param {Vec} b */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
