// Mouse, pen and touch on a view, as orbit, pan, zoom and click.

import { onPointerMove } from "../dom.js";

const CLICK_SLOP_PX = 4;
const WHEEL_PAUSE_MS = 500;
export const DEGREES_PER_PX = 0.35;

/**
 * Moves that share a `gesture` are undone together. Places are CSS pixels from the window's corner.
 * @typedef {object} Moves
 * @property {(yawDeg: number, pitchDeg: number, gesture: unknown) => void} orbit
 * @property {(x: number, y: number, gesture: unknown) => void} pan
 * @property {(logFactor: number, gesture: unknown) => void} zoom
 * @property {(place: number[]) => void} click
 * @property {(place: number[] | null) => void} [hover]
 */

/** @param {HTMLElement} pane @param {Moves} moves @param {boolean} wheelNeedsFocus */
export function followGestures(pane, moves, wheelNeedsFocus) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let gesture = Symbol();
  let travel = 0;
  let lastWheel = Number.NEGATIVE_INFINITY;

  pane.addEventListener("contextmenu", (event) => event.preventDefault());
  pane.addEventListener("pointerdown", (event) => {
    if (event.target instanceof Element && event.target.closest("button, input, select, a")) return;
    pane.setPointerCapture(event.pointerId);
    travel = pointers.size ? Number.POSITIVE_INFINITY : 0;
    if (!pointers.size) gesture = Symbol();
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  });
  onPointerMove(pane, (event) => {
    const now = [event.clientX, event.clientY];
    const before = pointers.get(event.pointerId);
    if (!before) return moves.hover?.(now);
    const [x, y] = [now[0] - before[0], now[1] - before[1]];
    travel = Math.max(travel, Math.hypot(x, y));
    if (travel < CLICK_SLOP_PX || !(x || y)) return;
    pointers.set(event.pointerId, now);
    moves.hover?.(null);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const [was, is] = [before, now].map(
        (place) => Math.hypot(place[0] - other[0], place[1] - other[1]) + 1,
      );
      moves.pan(x / 2, y / 2, gesture);
      moves.zoom(Math.log(was / is), gesture);
    } else if (event.shiftKey || event.buttons > 1) moves.pan(x, y, gesture);
    else moves.orbit(-x * DEGREES_PER_PX, y * DEGREES_PER_PX, gesture);
  });
  pane.addEventListener("pointerup", (event) => {
    const clicked =
      pointers.delete(event.pointerId) && travel < CLICK_SLOP_PX && event.button === 0;
    if (clicked) moves.click([event.clientX, event.clientY]);
  });
  pane.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  pane.addEventListener("pointerleave", () => moves.hover?.(null));
  pane.addEventListener(
    "wheel",
    (event) => {
      if (wheelNeedsFocus && !(document.hasFocus() && pane.contains(document.activeElement)))
        return;
      event.preventDefault();
      if (event.timeStamp - lastWheel > WHEEL_PAUSE_MS) gesture = Symbol();
      lastWheel = event.timeStamp;
      // Some wheels count in lines, and a trackpad's pinch arrives as a gentle wheel with Ctrl.
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 8 : 1);
      moves.zoom(Math.max(-1, Math.min(1, pixels / 800)), gesture);
    },
    { passive: false },
  );
}
