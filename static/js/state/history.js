/** @import {Doc} from "../types.js" */
import { same } from "./paths.js";

const MAX_STEPS = 200;

/** `whole` marks a step that changed the world, and so takes the observer back with it. */
/** @typedef {{document: Doc, opened: Doc, whole: boolean}} Step */

/** Undo and redo. Looking round and changing tab are not steps. */
export class History {
  /** @type {{undo: Step[], redo: Step[]}} */
  steps = { undo: [], redo: [] };
  /** @type {unknown} */
  #gesture = null;

  /** @param {Doc} opened What reset goes back to: the document as it was opened. */
  constructor(opened) {
    this.opened = opened;
  }

  /**
   * The changes of one gesture make one step.
   * @param {Doc} before @param {Doc} after @param {unknown} gesture @param {boolean} whole
   */
  record(before, after, gesture, whole) {
    if (gesture === this.#gesture || same(before, after)) return;
    this.#gesture = gesture;
    this.steps = {
      undo: [
        ...this.steps.undo.slice(1 - MAX_STEPS),
        { document: before, opened: this.opened, whole },
      ],
      redo: [],
    };
  }

  /** @param {"undo" | "redo"} way @param {Doc} current @returns {Doc} */
  travel(way, current) {
    const step = this.steps[way].pop();
    if (!step) return current;
    this.#gesture = null;
    this.steps[way === "undo" ? "redo" : "undo"].push({
      ...step,
      document: current,
      opened: this.opened,
    });
    this.opened = step.opened;
    if (step.whole) return step.document;
    const display = { ...step.document.display, tab: current.display.tab };
    return { ...step.document, observer: current.observer, display };
  }
}
