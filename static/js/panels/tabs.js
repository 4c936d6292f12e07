/** @import {Session} from "../state/session.js" */
/** @import {Views} from "../views/views.js" */
/** @import {Part} from "./fields.js" */
import { attempt, button, byId } from "../dom.js";
import matrices from "./matrices.js";

/** @typedef {(session: Session, views: Views) => Part} Panel */

/** All but the first are fetched when they are first shown. @type {Record<string, () => Promise<{default: Panel}>>} */
const PANELS = {
  matrices: async () => ({ default: matrices }),
  pipeline: () => import("./pipeline.js"),
  culling: () => import("./culling.js"),
  depth: () => import("./depth.js"),
  diagnose: () => import("./diagnose.js"),
  code: () => import("./code.js"),
  cameras: () => import("./cameras.js"),
};

/** Builds the tabs, and returns the function that keeps the open one current. @param {Session} session @param {Views} views */
export function tabs(session, views) {
  const list = byId("tab-list");
  const panel = byId("tab-panel");
  /** Null while its code is on the way. @type {Map<string, Part | null>} */
  const made = new Map();
  const buttons = Object.keys(PANELS).map((name) =>
    button(
      name[0].toUpperCase() + name.slice(1),
      () => session.set({ "display.tab": name }, null),
      {
        role: "tab",
        id: `tab-${name}`,
        value: name,
        "aria-controls": panel.id,
      },
    ),
  );
  list.append(...buttons);
  const taller = byId("taller");
  taller.addEventListener("click", () => {
    taller.ariaPressed = String(taller.ariaPressed !== "true");
  });
  list.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next =
      way &&
      buttons.at((buttons.indexOf(/** @type {any} */ (event.target)) + way) % buttons.length);
    if (!next) return;
    next.focus();
    next.click();
  });

  const update = () => {
    for (const tab of buttons) {
      const open = tab.value === session.document.display.tab;
      if (tab.ariaSelected === String(open)) continue;
      tab.ariaSelected = String(open);
      tab.tabIndex = open ? 0 : -1;
    }
    // The frame holds a tab's numbers only once the server has heard of the change.
    const name = session.confirmed.display.tab;
    if (!made.has(name)) {
      made.set(name, null);
      attempt(async () => {
        made.set(name, (await PANELS[name]()).default(session, views));
        update();
      });
    }
    const part = made.get(name);
    if (!part) return;
    part.update();
    if (panel.firstChild === part.element) return;
    panel.replaceChildren(part.element);
    panel.setAttribute("aria-labelledby", `tab-${name}`);
  };
  return update;
}
