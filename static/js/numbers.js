// Numbers as people read and type them.

/**
 * At most `digits` significant digits, and never fewer than the whole part has.
 * @param {number | null | undefined} value
 */
export function short(value, digits = 6) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e10)) {
    return Number(value.toPrecision(Math.min(digits, 4)))
      .toExponential()
      .replace("e+", "e");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** As many digits as fit in a narrow field. @param {number} value @param {number} characters */
export function fitted(value, characters) {
  let digits = characters - 1;
  while (digits > 1 && short(value, digits).length > characters) digits--;
  return short(value, digits);
}

/**
 * For columns: the same decimals throughout, so that the points line up.
 * @param {number | null | undefined} value
 * @param {number} [scale] The size of its neighbours; what is lost in their rounding shows as 0.
 */
export function fixed(value, scale = 1) {
  if (value == null) return "–";
  const size = Math.abs(value);
  const whole = Math.round(value) + 0;
  if (Math.abs(value - whole) <= 1e-13 * scale && size < 1e9)
    return String(whole).replace("-", "−");
  const text = size < 1e-3 || size >= 1e9 ? short(value, 3) : value.toFixed(4);
  return text.replace("-", "−");
}

/** @param {(number | null)[] | null | undefined} vector */
export function tuple(vector, digits = 6) {
  return vector ? `(${vector.map((value) => short(value, digits)).join(", ")})` : "–";
}

/**
 * Reads `0.5`, `0,5`, `−1e-3`, `16/9`, `0.1f`, `60°` and `∞`. NaN for anything else.
 * @param {string} text
 */
export function parse(text) {
  const plain = text.trim().toLowerCase().replace(/[−–]/g, "-").replaceAll(",", ".");
  if (/^\+?(∞|inf|infinity|infinite|null)$/.test(plain)) return Number.POSITIVE_INFINITY;
  const parts = plain.split(/[/:]/).map((part) => {
    const match = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?:f|°|px|mm)?$/.exec(part.trim());
    return match ? Number(match[1]) : Number.NaN;
  });
  const value = parts.length > 2 ? Number.NaN : parts[0] / (parts[1] ?? 1);
  return Number.isFinite(value) ? value : Number.NaN;
}

/** The largest of 1, 2 and 5 times a power of ten that is not above `size`. @param {number} size */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * (size >= 5 * power ? 5 : size >= 2 * power ? 2 : 1);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
