/** @import {Json} from "../types.js" */
/** @import {Panel} from "./tabs.js" */
import { latest } from "../api.js";
import { button, fill, h } from "../dom.js";
import { verdict } from "./readouts.js";

const UNIT_BOX = [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5];

/** Why the selected object cannot be seen. @type {Panel} */
export default function diagnose(session) {
  const element = h("div", { class: "blocks" });

  /** @param {Json} fix @param {number} rank */
  const fixButton = ({ label, camera, world_from_object }, rank) =>
    h(
      "div",
      {},
      button(label, () => session.edit({ op: "paste", camera, world_from_object }), {
        class: `fix${rank ? "" : " primary"}`,
      }),
    );

  const ask = latest("/diagnose", (answer, error) => {
    if (error) return fill(element, h("p", { class: "bad" }, error.message));
    const { summary, checks, fixes, unknowns } = answer;
    const { chosen } = session.frame;
    const subject = chosen
      ? session.confirmed.objects[chosen.number].name || "the object"
      : "a unit box at the origin";
    const sound = checks.every((/** @type {Json} */ { passed }) => passed);
    const hidden = h(
      "ul",
      { class: "checks muted" },
      unknowns.map((/** @type {string} */ text) => h("li", {}, h("span", {}, "·"), text)),
    );
    fill(
      element,
      h(
        "section",
        { class: "block prose stack" },
        h("h3", { id: "diagnosis" }, summary),
        h(
          "p",
          { class: "muted" },
          `Asked about ${subject}${session.confirmed.pasted ? ", with the numbers as they were pasted" : ""}.`,
        ),
        fixes.map(fixButton),
        unknowns.length > 0 &&
          h("details", { open: sound }, h("summary", {}, "What matrices cannot reveal"), hidden),
      ),
      h(
        "ol",
        { class: "block prose checks" },
        checks.map((/** @type {Json} */ { passed, message }) =>
          h("li", { class: passed && "muted" }, verdict(passed), message),
        ),
      ),
    );
  });

  const update = () => {
    const { camera, pasted } = session.confirmed;
    const { chosen } = session.frame;
    const text = pasted && {
      text: pasted,
      convention: camera.convention,
      viewport: camera.viewport,
    };
    ask({
      camera,
      ...text,
      box: chosen?.box ?? UNIT_BOX,
      world_from_object: chosen?.world_from_object,
    });
  };
  return { element, update };
}
