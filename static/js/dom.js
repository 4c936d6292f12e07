/** @import {Boot} from "./types.js" */

// A gaming mouse reports a thousand times a second.
const EARLY_MOVE_MS = 8;

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * An element. Strings become text, never markup. Keys that start with "on" become listeners.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes]
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child != null && child !== false));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Browsers hold `pointermove` back until the next display frame. Hearing of a drag sooner lets the
 * server's answer make that same frame. The listener may be told of one place twice.
 * @param {HTMLElement} element @param {(event: PointerEvent) => unknown} listener
 * @param {AddEventListenerOptions} [options]
 */
export function onPointerMove(element, listener, options) {
  let last = 0;
  const early = (/** @type {Event} */ event) => {
    const move = /** @type {PointerEvent} */ (event);
    if (!move.buttons || move.timeStamp - last < EARLY_MOVE_MS) return;
    last = move.timeStamp;
    listener(move);
  };
  element.addEventListener("pointerrawupdate", early, options);
  element.addEventListener("pointermove", listener, options);
}

/** Writes only a change, which spares the browser a layout. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {string} label @param {() => unknown} onclick @param {Record<string, any>} [attributes] */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick: () => attempt(onclick), ...attributes }, label);
}

/**
 * @param {string} label
 * @param {Record<string, string>} options Labels by value.
 * @param {(value: string) => void} onchange
 */
export function select(label, options, onchange) {
  const element = h(
    "select",
    { "aria-label": label, onchange: () => onchange(element.value) },
    Object.entries(options).map(([value, text]) => h("option", { value }, text)),
  );
  return element;
}

/**
 * A table whose rows start with their own heading.
 * @param {string[] | null} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = headings?.map((text) => (text ? h("th", { scope: "col" }, text) : h("td")));
  const body = rows.map(([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, head && h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/**
 * A message over the page. An error stays until it is dismissed or another takes its place.
 * @param {string} text
 * @param {string} [level]
 */
export function notify(text, level = "info") {
  const dismiss = button("×", () => note.remove(), { "aria-label": "Dismiss", class: "quiet" });
  const note = h("div", { class: `notice ${level}` }, h("span", {}, text), dismiss);
  // A modal dialog makes the rest of the page inert, so it has a place of its own for messages.
  fill(document.querySelector("dialog[open] .notices") ?? byId("notices"), note);
  if (level !== "error") setTimeout(() => note.remove(), 5000);
}

/** Run an action, and show its failure to the person who asked for it. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") notify(error.message, "error");
  }
}

/** @param {string} text @param {string} what */
export async function copy(text, what) {
  if (!navigator.clipboard)
    throw new Error("Copying needs https or localhost. Select the text instead.");
  await navigator.clipboard.writeText(text);
  notify(`Copied ${what}`);
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {Boot} */
export const boot = JSON.parse(byId("boot").textContent ?? "");
