/** @import {Session} from "./session.js" */
import { boot } from "../dom.js";
import { storage } from "./storage.js";

// Safari refuses more than 100 history calls in 30 seconds.
const THROTTLE_MS = 350;
const LAST_DOCUMENT = "frusta.document";

/** Keeps the whole document in the address bar, and opens the links that arrive there. @param {Session} session */
export function followAddress(session) {
  const tab = storage("sessionStorage");
  let timer = 0;
  let opening = false;
  let worked = false;
  /** How many writes are on their way. */
  let owed = 0;

  /** @param {string} fragment */
  const write = (fragment) => opening || history.replaceState(null, "", `/#${fragment}`);
  /** @param {unknown} [gesture] */
  const open = (gesture) => {
    opening = true;
    session.edit({ op: "open_link", fragment: location.hash.slice(1) }, gesture);
  };

  session.on("reply", ({ edits, changed }) => {
    opening &&= !edits.some((/** @type {{op: string}} */ { op }) => op === "open_link");
    // A damaged link changes nothing, so it stays in the address bar to be mended.
    if (!changed || timer) return;
    worked = true;
    owed++;
    timer = window.setTimeout(async () => {
      timer = 0;
      write(await session.fragment());
      owed--;
    }, THROTTLE_MS);
  });
  addEventListener("hashchange", () => {
    if (location.hash.length > 1) open();
    else if (boot.preset) session.load(boot.first.document);
  });
  addEventListener("pagehide", () => {
    const ahead = !opening && (owed > 0 || session.backlog > 0);
    const last = { address: location.href, document: session.document, ahead };
    tab.set(LAST_DOCUMENT, worked || ahead ? JSON.stringify(last) : "");
  });

  const last = JSON.parse(tab.get(LAST_DOCUMENT) || "null");
  const reloaded = last?.address === location.href;
  // Work that this tab held before it was sent to another address is one undo away.
  if (last && !reloaded)
    session.history.steps.undo.push({
      document: last.document,
      opened: last.document,
      whole: true,
    });
  // A reload may come before the address has caught up with the last edit.
  if (reloaded && last.ahead) session.edit({ op: "load", document: last.document }, null);
  else if (location.hash.length > 1) open(null);
  else if (!boot.preset) write(boot.first.link ?? "");
}
