/** @import {Session} from "../state/session.js" */
/** @import {Views} from "./views.js" */

const TURN_DEG = 5;
const ZOOM = 0.1;

/**
 * The keyboard. Arrows, + and −, and f move the observer while its pane has the focus.
 * @param {Session} session @param {Views} views
 * @param {Record<string, () => unknown>} more Keys that only the full page has.
 */
export function followKeys(session, views, more) {
  let gesture = Symbol();
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const typing = target.matches("textarea, input:is([type=text], [type=search])");
    // Many keyboards need AltGr or Option for a bracket.
    const composed = event.altKey && "[]".includes(event.key);
    if (event.altKey && !composed) return;
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (!composed && (event.ctrlKey || event.metaKey)) {
      const key = event.key.toLowerCase();
      // A field with typing in it has an undo of its own.
      if ((typing && target.dataset.typed) || (key !== "z" && key !== "y")) return;
      event.preventDefault();
      return session.edit({ op: key === "y" || event.shiftKey ? "redo" : "undo" });
    }
    const inView = target === document.body || target.matches(".pane");
    if (typing || target.matches("select") || (event.key.startsWith("Arrow") && !inView)) return;
    if (!event.repeat) gesture = Symbol();

    const observing = target === views.observer.pane;
    const { moves } = observing ? views.observer : views.camera;
    /** @param {string} form */
    const project = (form) => {
      const parallel = session.frame.camera.intrinsics === null;
      if (parallel === (form === "perspective"))
        session.edit({ op: "form", part: "projection", form });
    };
    const nudges = [..."xXyYzZ"].map((key, i) => [
      key,
      () => session.edit({ op: "nudge", axis: i >> 1, steps: i % 2 ? -1 : 1 }, gesture),
    ]);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ...Object.fromEntries(nudges),
      ArrowLeft: () => moves.orbit(-TURN_DEG, 0, gesture),
      ArrowRight: () => moves.orbit(TURN_DEG, 0, gesture),
      ArrowUp: () => moves.orbit(0, TURN_DEG, gesture),
      ArrowDown: () => moves.orbit(0, -TURN_DEG, gesture),
      "+": () => moves.zoom(ZOOM, gesture),
      "=": () => moves.zoom(ZOOM, gesture),
      "-": () => moves.zoom(-ZOOM, gesture),
      o: () => project("orthographic:half_height"),
      p: () => project("perspective"),
      f: () => (observing ? frameObserver(session) : session.edit({ op: "frame" })),
      Escape: () => session.set({ selection: null }, null),
      ...more,
    };
    if (!(event.key in actions) || (event.key === "Escape" && !inView)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {Session} session */
export function frameObserver(session) {
  const stage = { ...session.document.observer.stage_orbit, target: [0, 0, 0], distance: 3 };
  session.set({ "observer.orbit": null, "observer.stage_orbit": stage }, null);
}
