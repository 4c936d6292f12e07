/** @import {Session} from "../state/session.js" */
/** @import {Json} from "../types.js" */
/** @import {Panel} from "./tabs.js" */
import { button, h, setText } from "../dom.js";
import { short } from "../numbers.js";
import { checkField, choiceField, conventionRow, numberField, stack } from "./fields.js";
import { plot } from "./plot.js";
import { sentence } from "./readouts.js";

/** @type {Record<string, string>} */
const CURVES = {
  unorm16: "16-bit",
  unorm24: "24-bit",
  float32: "float",
  reversed: "reversed float",
};

/** @type {Panel} */
export default function depth(session) {
  const data = () => /** @type {Json} */ (session.frame.depth);
  const gap = () => session.confirmed.display.depth_gap;

  /** @param {string} title @param {(title: string) => SVGElement} draw */
  const figure = (title, draw) => {
    const holder = h("div");
    const element = h(
      "section",
      { class: "block plot" },
      h("div", { class: "heading" }, h("h3", {}, title)),
      holder,
    );
    return { element, update: () => holder.replaceChildren(draw(title)) };
  };
  const stored = figure("Stored depth, by distance", (title) =>
    plot(title, data().distances, [{ label: "", ys: data().stored, chosen: true }], {
      logY: false,
    }),
  );
  const steps = figure("Smallest separable gap, by distance", (title) => {
    const curves = Object.entries(CURVES).map(([name, label]) => ({
      label,
      ys: data().steps[name],
      chosen: name === data().curve,
    }));
    return plot(title, data().distances, curves, { logY: true, mark: [data().distance, gap()] });
  });

  const answer = () => {
    const { step, advice, distance, curve } = data();
    const now =
      step === null
        ? `${short(distance)} is outside near..far.`
        : `One step there is ${short(step, 3)}, so they ${step <= gap() ? "stay apart" : "fight"}.`;
    if (!advice) return `${now} No near plane is enough for ${CURVES[curve]} depth.`;
    if (curve === "reversed" && step !== null)
      return `${now} With reversed float, near hardly matters.`;
    return `${now} They need near ≥ ${short(advice.near)}.`;
  };
  const apply = button(
    "",
    () => session.edit({ op: "range", near: data().advice.near, far: data().advice.far }),
    { class: "primary" },
  );
  const showApply = () => {
    const { advice, step } = data();
    apply.hidden = !advice || (step !== null && step <= gap());
    const far =
      advice && advice.far !== session.frame.camera.far ? `, far to ${short(advice.far, 4)}` : "";
    if (advice) setText(apply, `Set near to ${short(advice.near)}${far}`);
  };

  const length = { unit: "length", byRatio: true };
  const question = stack(
    "block side fields",
    stack(
      "fields pairs",
      numberField(
        session,
        "display.depth_gap",
        { label: "gap", help: "How far apart the two surfaces are.", ...length },
        { owner: "surfaces'" },
      ),
      numberField(
        session,
        "display.depth_distance",
        { label: "distance", help: "How far away they are.", ...length },
        { implied: () => data().distance, owner: "surfaces'" },
      ),
    ),
    choiceField(
      { label: "buffer" },
      CURVES,
      () => data().curve,
      (curve) => chooseBuffer(session, curve, data().curve),
    ),
    sentence(answer),
    { element: h("div", {}, apply), update: showApply },
    stack(
      "row",
      checkField(session, "display.depth_buffer", { label: "Show the buffer" }),
      checkField(session, "display.depth_fighting", { label: "Show its fighting" }),
    ),
  );
  return stack("blocks", question, stored, steps);
}

/** Float and reversed float differ in the camera's depth range, not in the format. @param {Session} session @param {string} curve @param {string} before */
function chooseBuffer(session, curve, before) {
  const gesture = Symbol();
  const { convention } = session.document.camera;
  const row = conventionRow(session);
  const override = typeof convention === "string" ? { base: convention } : convention;
  const reversed = (override.depth ?? row.buffer_depth) === "1..0";
  if (
    (curve === "reversed" && !reversed) ||
    (reversed && (curve === "float32" || (before === "reversed" && override.depth)))
  ) {
    const forward = row.buffer_depth === "1..0" ? "0..1" : undefined;
    session.edit(
      { op: "convention", to: { ...override, depth: reversed ? forward : "1..0" }, world: "keep" },
      gesture,
    );
  }
  session.set(
    {
      "display.depth_format": curve === "reversed" ? "float32" : curve,
      "display.depth_fighting": true,
    },
    gesture,
  );
}
