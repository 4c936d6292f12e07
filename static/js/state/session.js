/** @import {Doc, Edit, Frame, Json, Reply, Vec} from "../types.js" */
import { byId, notify } from "../dom.js";
import { History } from "./history.js";
import { Link } from "./link.js";
import { same, valueAt, withValue } from "./paths.js";

const RETRY_MS = 1000;
const MAX_EDITS_PER_TURN = 64;
const ADDITIVE = new Set(["orbit", "pan", "zoom"]);
const NEW_WORLD = new Set(["load", "open_link", "paste", "convention", "choose_camera"]);
// These choose the document that a turn starts from, and are never sent.
const LOCAL = new Set(["load", "undo", "redo"]);

/** @typedef {{edit: Edit, gesture: unknown}} Queued */

/**
 * The document, and the loop that keeps its frame up to date.
 *
 * Edits wait in a queue and merge while one turn is in flight, so a slow link neither builds a
 * backlog nor loses a move. Values that were set show at once, over what the server last confirmed.
 *
 * Events: "change" (document or frame), "reply" (with the turn's notices) and "status".
 */
export class Session extends EventTarget {
  link = new Link();
  online = true;
  /** Refused values, and why, by path. @type {Json} */
  drafts = {};
  /** @type {Record<string, string>} */
  reasons = {};
  /** The lens's warp mesh, which the server sends once. @type {Frame["warp"]} */
  warp = null;
  /** @type {Queued[]} */
  #queue = [];
  #inFlight = 0;
  #busy = false;
  #stale = false;
  /** @type {Vec | null} */
  #pointer = null;
  /** @type {((link: string) => void)[]} */
  #wantLink = [];

  /** @param {Reply} first */
  constructor(first) {
    super();
    this.history = new History(first.document);
    this.confirmed = first.document;
    this.document = first.document;
    this.frame = first.frame;
    this.warp = first.frame.warp;
  }

  /** @param {string} type @param {(detail: any) => void} listener */
  on(type, listener) {
    this.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** Whether everything asked for so far has been answered. */
  get settled() {
    return !this.#busy && !this.#queue.length;
  }

  /** How many edits have not been answered yet. */
  get backlog() {
    return this.#queue.length;
  }

  /** @param {string} path */
  get(path) {
    return valueAt(this.document, path);
  }

  /**
   * @param {Json} values By path.
   * @param {unknown} [gesture] Edits that share one are undone together; null is not undone at all.
   */
  set(values, gesture = Symbol()) {
    this.edit({ op: "set", values }, gesture);
  }

  /** @param {Doc} document */
  load(document) {
    this.edit({ op: "load", document });
  }

  /** @param {Edit} edit @param {unknown} [gesture] */
  edit(edit, gesture = Symbol()) {
    // What was said of one document does not hold for the next.
    if (NEW_WORLD.has(edit.op) || LOCAL.has(edit.op)) byId("notices").replaceChildren();
    const last = this.#queue.length > this.#inFlight ? this.#queue.at(-1) : undefined;
    const joined = last?.edit.op === edit.op && last.gesture === gesture && merged(last.edit, edit);
    if (last && joined) last.edit = joined;
    else this.#queue.push({ edit, gesture });
    this.#run();
    if (edit.op === "set") this.#show();
  }

  /** The pixel whose ray is wanted, from the image's corner. @param {Vec | null} pixel */
  point(pixel) {
    if (!pixel && !this.#pointer) return;
    this.#pointer = pixel;
    this.#stale = true;
    this.#run();
  }

  /** @param {string} path */
  dropDraft(path) {
    for (const key of Object.keys(this.drafts)) if (key.startsWith(path)) delete this.drafts[key];
    this.#emit("change");
  }

  /** The document as a link's fragment, with the edits made so far. @returns {Promise<string>} */
  fragment() {
    return new Promise((resolve) => {
      this.#wantLink.push(resolve);
      this.#run();
    });
  }

  async #run() {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#queue.length || this.#stale || this.#wantLink.length) await this.#turn();
    this.#busy = false;
  }

  async #turn() {
    const batch = nextBatch(this.#queue);
    const edits = batch.map(({ edit }) => edit);
    const local = edits.find(({ op }) => LOCAL.has(op));
    const newWorld = edits.some(({ op }) => NEW_WORLD.has(op));
    const onlyLink = !batch.length && !this.#stale;
    const waiting = batch.length === this.#queue.length ? this.#wantLink.splice(0) : [];
    let start = this.confirmed;
    if (local?.op === "load") start = local.document;
    else if (local) start = this.history.travel(/** @type {"undo" | "redo"} */ (local.op), start);
    if (local || newWorld || edits.some(({ op }) => op === "form")) this.drafts = {};
    this.#inFlight = batch.length;
    this.#stale = false;

    const reply = await this.#deliver({
      document: start,
      edits: local ? [] : edits,
      drafts: this.drafts,
      pointer: this.#pointer,
      known_warp: this.warp?.key,
      want_link: waiting.length > 0,
    });

    this.#queue.splice(0, batch.length);
    this.#inFlight = 0;
    if (reply.detail) {
      notify(reply.detail[0].msg, "error");
      if (!onlyLink) this.#wantLink.push(...waiting);
      this.#show();
      return this.#emit("reply", { edits, changed: false, refused: true, notices: [] });
    }
    for (const resolve of waiting) resolve(reply.link ?? "");
    if (onlyLink) return;
    const gesture = batch.find((queued) => queued.gesture !== null)?.gesture;
    if (gesture && (!local || local.op === "load")) {
      this.history.record(this.confirmed, reply.document, gesture, newWorld);
    }
    const changed = batch.length > 0 && !same(this.confirmed, reply.document);
    this.confirmed = reply.document;
    this.frame = reply.frame;
    this.warp = reply.frame.warp?.data ? reply.frame.warp : this.warp;
    this.drafts = reply.drafts;
    Object.assign(this.reasons, reply.reasons);
    this.#show();
    this.#emit("reply", { edits, changed, newWorld, notices: reply.notices });
  }

  /** Keeps trying, so that edits made while the server is away are not lost. @param {object} turn */
  async #deliver(turn) {
    for (;;) {
      const reply = await this.link.send(turn).catch(() => null);
      if (this.online !== Boolean(reply)) {
        this.online = Boolean(reply);
        this.#emit("status");
      }
      if (reply) return reply;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  #show() {
    this.document = this.confirmed;
    for (const { edit } of this.#queue) {
      for (const [path, value] of Object.entries(edit.op === "set" ? edit.values : {})) {
        // Null asks the server to frame the observer, which needs somewhere to stand until then.
        if (path !== "observer.orbit" || value)
          this.document = withValue(this.document, path, value);
      }
    }
    this.#emit("change");
  }

  /** @param {string} type @param {unknown} [detail] */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/** The edits at the head of the queue that make at most one undo step. @param {Queued[]} queue */
function nextBatch(queue) {
  if (LOCAL.has(queue[0]?.edit.op)) return queue.slice(0, 1);
  const step = queue.find(({ gesture }) => gesture !== null)?.gesture;
  const end = queue.findIndex(
    ({ edit, gesture }) => LOCAL.has(edit.op) || (gesture && gesture !== step),
  );
  return queue.slice(0, Math.min(end < 0 ? queue.length : end, MAX_EDITS_PER_TURN));
}

/** One edit that does the work of two of a kind, if there is one. @param {Edit} a @param {Edit} b */
function merged(a, b) {
  if (a.op === "drag" || a.op === "plane") return b;
  if (a.op === "set") return same(Object.keys(a.values), Object.keys(b.values)) ? b : null;
  if (!ADDITIVE.has(a.op)) return null;
  const sums = Object.keys(a).map((key) => [key, key === "op" ? a.op : a[key] + b[key]]);
  return /** @type {Edit} */ (Object.fromEntries(sums));
}
