// Reading and replacing a value by its dotted path, such as "camera.pose.eye.0".

/** @param {any} root @param {string} path @returns {any} */
export function valueAt(root, path) {
  return path.split(".").reduce((node, key) => node?.[key], root);
}

/**
 * A copy with one value replaced, which shares everything else.
 * @template T
 * @param {T} root
 * @param {string} path
 * @param {unknown} value
 * @returns {T}
 */
export function withValue(root, path, value) {
  if (root === null || typeof root !== "object") return root;
  const [key, ...rest] = path.split(".");
  /** @type {any} */
  const copy = Array.isArray(root) ? [...root] : { ...root };
  copy[key] = rest.length ? withValue(copy[key], rest.join("."), value) : value;
  return copy;
}

/** @param {unknown} a @param {unknown} b */
export function same(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}
