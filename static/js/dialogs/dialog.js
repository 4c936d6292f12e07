/** @import {Child} from "../dom.js" */
import { button, h } from "../dom.js";

/** Shows a modal dialog, which is removed when it closes. @param {string} title @param {(Child | Child[])[]} content */
export function showDialog(title, ...content) {
  document.querySelector("dialog")?.close();
  const close = button("×", () => dialog.close(), { class: "quiet", "aria-label": "Close" });
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("div", { class: "heading" }, h("h2", {}, title), close),
    h("div", { class: "notices", role: "status" }),
    ...content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {(Child | Child[])[]} content */
export function section(title, ...content) {
  return h("section", { class: "stack" }, h("h3", {}, title), ...content);
}

/** Calls `action` once typing has paused. @param {() => unknown} action */
export function afterPause(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(action, 150);
  };
}
