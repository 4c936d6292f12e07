/** @import {Session} from "../state/session.js" */
/** @import {Json} from "../types.js" */
import { call } from "../api.js";
import { attempt, button, h, notify, setText } from "../dom.js";
import { filesIn, upload } from "../state/imports.js";
import { showDialog } from "./dialog.js";

const MAX_DOCUMENT_BYTES = 1_000_000;
const FORMATS = [
  "Cameras: glTF, GLB, COLMAP, transforms.json, Gaussian Splatting, OpenCV, ROS, Open3D.",
  "Geometry: glTF, GLB, OBJ, PLY, STL. Or a Frusta document.",
];

/** The files last opened: the server keeps no copy of large ones. @type {{assets: string, files: [string, File][]} | null} */
let held = null;
const assetsOf = (/** @type {Json} */ { cameras, objects }) =>
  JSON.stringify([cameras?.asset, objects[0]?.mesh]);

/** @param {Session} session @param {unknown} _ @param {(FileSystemEntry | File)[]} [dropped] */
export default function open(session, _, dropped) {
  if (dropped) return openEntries(session, dropped);
  const pickers = [false, true].map((webkitdirectory) => {
    const onchange = () => attempt(() => openEntries(session, [...(input.files ?? [])]));
    const input = h("input", {
      type: "file",
      multiple: true,
      hidden: true,
      webkitdirectory,
      onchange,
    });
    return input;
  });
  const buttons = [
    button("Choose files", () => pickers[0].click(), { class: "primary", autofocus: true }),
    button("Choose a folder", () => pickers[1].click()),
  ];
  showDialog(
    "Open",
    h(
      "div",
      { class: "drop-zone" },
      "Drop files or a folder anywhere on the page, or",
      h("div", { class: "row" }, buttons),
      pickers,
    ),
    h(
      "div",
      {},
      FORMATS.map((line) => h("p", { class: "muted" }, line)),
    ),
  );
}

/** @param {Session} session @param {(FileSystemEntry | File)[]} entries */
async function openEntries(session, entries) {
  const { extensions, limits } = await call("/imports/formats");
  // A folder's photographs are not sent.
  const wanted = (/** @type {string} */ name) =>
    extensions.some((/** @type {string} */ end) => name.toLowerCase().endsWith(end));
  const found = (await Promise.all(entries.map((entry) => filesIn(entry, wanted)))).flat();
  const files = found.some(([path]) => wanted(path))
    ? found.filter(([path]) => wanted(path))
    : found.slice(0, 1);
  if (!files.length) throw new Error("There are no camera or geometry files in that folder.");
  if (files.length > limits.files)
    throw new Error(`At most ${limits.files} files open at once (got ${files.length}).`);
  const document = files.length === 1 && (await frustaDocument(files[0][1]));
  if (!document) return send(session, files, {});
  window.document.querySelector("dialog")?.close();
  session.load(document);
}

/** @param {File} file */
async function frustaDocument(file) {
  if (!file.name.toLowerCase().endsWith(".json") || file.size > MAX_DOCUMENT_BYTES) return null;
  // What is not JSON goes to the server, which says what is wrong with it.
  const parsed = await new Response(file).json().catch(() => null);
  return parsed?.version && parsed.camera ? parsed : null;
}

/** Opens the same files again, assuming something else. @param {Session} session @param {Json} change */
export function reopen(session, change) {
  const { sources, options } = session.document.opened;
  const files = !sources && held?.assets === assetsOf(session.document) ? held.files : [];
  if (!sources && !files.length)
    throw new Error("These files were too large to keep. Open them again to change this.");
  return send(session, files, { ...options, ...change }, sources);
}

/** @param {Session} session @param {[string, File][]} files @param {Json} options @param {string} [sources] */
async function send(session, files, options, sources) {
  const form = new FormData();
  for (const [path, file] of files) form.append("files", file, path);
  form.append("options", JSON.stringify(options));
  if (sources) form.append("sources", sources);
  const [bar, step] = [
    h("progress", { "aria-label": "Progress" }),
    h("span", { class: "gap" }, "Starting"),
  ];
  const dialog = showDialog(
    "Opening",
    bar,
    h(
      "div",
      { class: "row" },
      step,
      button("Cancel", () => dialog.close()),
    ),
  );
  const cancel = new AbortController();
  dialog.addEventListener("close", () => cancel.abort());
  /** @param {number} share @param {string} message */
  const report = (share, message) => {
    bar.value = share;
    setText(step, message);
  };
  const { document, skipped } = await upload(form, report, cancel.signal).finally(() =>
    dialog.close(),
  );
  held = { assets: assetsOf(document), files };
  session.load(document);
  if (!skipped.length) return;
  const more = skipped.length > 1 ? `, and ${skipped.length - 1} more` : "";
  notify(`Passed over ${skipped[0].name} (${skipped[0].reason})${more}`);
}
