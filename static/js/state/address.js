/** @import {Session} from "./session.js" */
import { boot } from "../dom.js";

// Safari refuses more than 100 history calls in 30 seconds.
const THROTTLE_MS = 350;
const LAST_DOCUMENT = "frusta.document";

/** Keeps the whole document in the address bar, and opens the links that arrive there. @param {Session} session */
export function followAddress(session) {
  let written = location.hash;
  let timer = 0;
  let opening = false;

  /** @param {string} fragment */
  const write = (fragment) => {
    if (opening) return;
    written = `#${fragment}`;
    history.replaceState(null, "", `/${written}`);
  };
  /** @param {unknown} [gesture] */
  const open = (gesture) => {
    opening = true;
    session.edit({ op: "open_link", fragment: location.hash.slice(1) }, gesture);
  };

  session.on("reply", ({ edits, changed }) => {
    opening &&= !edits.some((/** @type {{op: string}} */ { op }) => op === "open_link");
    // A damaged link changes nothing, so it stays in the address bar to be mended.
    if (!changed || timer) return;
    timer = window.setTimeout(async () => {
      timer = 0;
      write(await session.fragment());
      sessionStorage.setItem(
        LAST_DOCUMENT,
        JSON.stringify({ written, document: session.confirmed }),
      );
    }, THROTTLE_MS);
  });
  addEventListener("hashchange", () => {
    if (location.hash.length > 1 && location.hash !== written) open();
  });

  // Work that this tab held before it was sent to another address is one undo away.
  const last = JSON.parse(sessionStorage.getItem(LAST_DOCUMENT) ?? "null");
  if (last && last.written !== location.hash)
    session.history.steps.undo.push({ document: last.document, whole: true });
  if (location.hash.length > 1) open(null);
  else if (!boot.preset) write(boot.first.link ?? "");
}
