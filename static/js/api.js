// REST calls. A refusal becomes an Error that carries the server's own words.

export const API = "/api/v1";

/** A message as a sentence, unless it starts with a name such as a file's. @param {string} text */
export function capitalised(text) {
  return text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

export class Refusal extends Error {
  /** @param {{msg: string, loc?: (string | number)[]}[]} detail @param {number} status */
  constructor(detail, status) {
    const { msg, loc = [] } = detail[0];
    const field = loc
      .filter((part) => part !== "body" && part !== "text" && part !== "files")
      .join(".");
    super(field ? `${field}: ${msg}` : capitalised(msg));
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {object} [body] Sent as JSON, unless it is a form.
 * @param {RequestInit & {headers?: Record<string, string>}} [options]
 */
export async function request(path, body, options = {}) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(API + path, {
    method: body ? "POST" : "GET",
    body: json ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    ...options,
    headers: { ...(json && { "Content-Type": "application/json" }), ...options.headers },
  }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Refusal(
    refusal?.detail ?? [{ msg: `the server answered ${response.status}` }],
    response.status,
  );
}

/** @param {Parameters<typeof request>} parameters @returns {Promise<any>} */
export async function call(...parameters) {
  return (await request(...parameters)).json();
}

/**
 * Makes a function that keeps one call in flight, lets the newest question win, and skips a repeat.
 * @param {string} path
 * @param {(answer: any, error?: Error) => void} show
 */
export function latest(path, show) {
  let wanted = "";
  let busy = false;
  return async (/** @type {object} */ body) => {
    const text = JSON.stringify(body);
    if (text === wanted) return;
    wanted = text;
    if (busy) return;
    busy = true;
    for (let asked = ""; wanted && asked !== wanted; ) {
      asked = wanted;
      try {
        show(await call(path, JSON.parse(asked)));
      } catch (error) {
        show(null, /** @type {Error} */ (error));
        // What failed for want of a server is worth asking again.
        if (!(error instanceof Refusal)) wanted = "";
      }
    }
    busy = false;
  };
}
