const TYPES = {
  uint8: Uint8Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * Reads the server's packed arrays in place: a u32 length, a JSON header, then the arrays.
 * @param {ArrayBuffer} buffer
 * @returns {Record<string, any>} The header's fields and the flat arrays, by name.
 */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const { arrays, ...fields } = JSON.parse(
    new TextDecoder().decode(new Uint8Array(buffer, 4, length)),
  );
  for (const [name, { dtype, shape, offset }] of Object.entries(arrays)) {
    const count = shape.reduce((/** @type {number} */ a, /** @type {number} */ b) => a * b, 1);
    fields[name] = new TYPES[/** @type {keyof typeof TYPES} */ (dtype)](
      buffer,
      4 + length + offset,
      count,
    );
  }
  return fields;
}

/** @param {string} text */
export function unpackBase64(text) {
  const bytes = atob(text);
  const array = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) array[i] = bytes.charCodeAt(i);
  return unpack(array.buffer);
}
