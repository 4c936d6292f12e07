// What the page and an embed have in common: a session, its two views and their controls.
import { capitalised } from "../api.js";
import { boot, byId, notify, setText } from "../dom.js";
import { Session } from "../state/session.js";
import { followKeys, frameObserver } from "./keys.js";
import { pipelineScrubber } from "./scrubber.js";
import { fitViewportToPane, Views } from "./views.js";

const OPENING = new Set(["load", "open_link", "paste"]);

/** @param {{embedded: boolean, keys?: Record<string, () => unknown>}} options */
export function splitView({ embedded, keys = {} }) {
  const session = new Session(boot.first);
  const views = new Views(session, { wheelNeedsFocus: embedded });
  const stepStage = pipelineScrubber(session);
  fitViewportToPane(session, views);

  const reset = () => session.load(session.history.opened);
  followKeys(session, views, {
    "[": () => stepStage(-1),
    "]": () => stepStage(1),
    r: reset,
    ...keys,
  });
  byId("reset").addEventListener("click", reset);
  byId("frame-camera").addEventListener("click", () => session.edit({ op: "frame" }));
  byId("frame-observer").addEventListener("click", () => frameObserver(session));

  const viewChoice = /** @type {HTMLSelectElement} */ (byId("observer-view"));
  viewChoice.addEventListener("change", () =>
    session.set({ "observer.view": viewChoice.value }, null),
  );
  const show = () => {
    viewChoice.value = session.document.observer.view;
    const trouble = session.online
      ? session.frame.warnings[0]
      : "The server is away. Your edits are kept until it is back.";
    byId("trouble").hidden = !trouble;
    setText(byId("trouble"), trouble ?? "");
  };
  session.on("change", show);
  session.on("status", show);
  session.on("reply", ({ edits, notices, refused }) => {
    if (!refused && edits.some((/** @type {{op: string}} */ { op }) => OPENING.has(op)))
      session.history.opened = session.confirmed;
    for (const { text, level } of notices) notify(capitalised(text), level);
  });
  show();
  return { session, views };
}
