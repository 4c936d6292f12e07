// A document's own sliders, choices and toggles.
/** @import {Session} from "../state/session.js" */
/** @import {Doc, Json} from "../types.js" */
/** @import {Part} from "./fields.js" */
import { button, h, setText } from "../dom.js";
import { roundStep, short } from "../numbers.js";
import { same, valueAt } from "../state/paths.js";
import { checkField, group } from "./fields.js";

const SLIDER_STEPS = 200;

/** The document's controls, and sliders for near, far and fov if it has none of its own. @param {Doc} document @returns {Json[]} */
export function offeredControls(document) {
  const { near, far } = document.camera.projection;
  const reach = document.observer.orbit.distance;
  const fov = "fov_x_deg" in document.camera.projection ? "fov_x_deg" : "fov_y_deg";
  const depth = {
    min: near > 0 ? Math.min(near, reach / 200) : near,
    max: far ?? 2 * reach,
    logarithmic: near > 0,
  };
  const sliders = [
    { label: "near", name: "near", ...depth },
    { label: "far", name: "far", ...depth, max: 2 * depth.max },
    { label: "fov", name: fov, min: 5, max: 150, unit: "°" },
  ].map(({ name, ...slider }) => ({
    kind: "slider",
    targets: [{ path: `camera.projection.${name}`, offset: 0 }],
    ...slider,
  }));
  const usable = sliders.filter(
    ({ label, targets }) =>
      valueAt(document, targets[0].path) != null &&
      !document.controls.some((own) => own.label === label),
  );
  return [...document.controls, ...usable];
}

/** @param {Session} session @param {() => Json[]} controls */
export function controlBar(session, controls) {
  /** @type {Record<string, (session: Session, control: any) => Part>} */
  const builders = {
    slider,
    choice,
    toggle: (_, { path, label }) => checkField(session, path, { label }),
  };
  return group(
    controls,
    () => controls().map((control) => builders[control.kind](session, control)),
    "controls",
  );
}

/** @param {Session} session @param {Json} control @returns {Part} */
function slider(session, { label, targets, min, max, unit = "", logarithmic }) {
  const byRatio = logarithmic && min > 0 && max > 0;
  const [toScale, fromScale] = byRatio
    ? [Math.log10, (/** @type {number} */ x) => 10 ** x]
    : [Number, Number];
  const span = Math.abs(toScale(max) - toScale(min)) || 1;
  const step = unit === "px" ? 1 : roundStep(span / SLIDER_STEPS);
  const output = h("output", { "aria-hidden": "true" });
  let gesture = Symbol();
  const input = h("input", {
    type: "range",
    "aria-label": label,
    min: toScale(min),
    max: toScale(max),
    step,
    oninput: () => {
      const value = Number(fromScale(input.valueAsNumber).toPrecision(byRatio ? 3 : 10));
      session.set(
        Object.fromEntries(
          targets.map((/** @type {Json} */ { path, offset }) => [path, value + offset]),
        ),
        gesture,
      );
    },
    onchange: () => {
      gesture = Symbol();
    },
  });
  const update = () => {
    const { path, offset } = targets[0];
    const value = session.get(path);
    input.disabled = typeof value !== "number";
    const text = input.disabled ? "–" : `${short(value - offset, 4)}${unit === "°" ? unit : ""}`;
    // A refused value leaves the thumb in the hand, and shows the one that holds.
    output.title = path in session.drafts ? session.reasons[path] : "";
    output.classList.toggle("x", Boolean(output.title));
    if (!input.disabled && !output.title)
      input.valueAsNumber = toScale(Math.max(value - offset, Math.min(min, max)));
    input.ariaValueText = text;
    setText(output, text);
  };
  return { element: h("div", { class: "control" }, h("span", {}, label), input, output), update };
}

/** @param {Session} session @param {{label: string, options: {label: string, values: Json}[]}} control @returns {Part} */
function choice(session, { label, options }) {
  const buttons = options.map((option) => button(option.label, () => session.set(option.values)));
  /** An option that sets a whole pose or projection holds for as long as its type does. @param {[string, any]} entry */
  const holds = ([path, value]) =>
    value?.type ? value.type === session.get(path)?.type : same(value, session.get(path));
  const update = () => {
    for (const [i, { values }] of options.entries())
      buttons[i].ariaPressed = String(Object.entries(values).every(holds));
  };
  return {
    element: h(
      "fieldset",
      { class: "control", "aria-label": label },
      h("span", {}, label),
      buttons,
    ),
    update,
  };
}
