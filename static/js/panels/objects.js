/** @import {Session} from "../state/session.js" */
import { boot, button, h, select } from "../dom.js";
import { group, numberField, partOf, stack, textField } from "./fields.js";

/** The inspector's list of objects, and the selected one's fields. @param {Session} session */
export function objectFields(session) {
  const meshes = boot.meshes_to_add.map((mesh) => [mesh, mesh[0].toUpperCase() + mesh.slice(1)]);
  const menu = select("Add an object", { "": "Add…", ...Object.fromEntries(meshes) }, (mesh) => {
    menu.value = "";
    session.edit({ op: "add", mesh });
  });
  // On a closed menu an arrow key would add the first mesh, and never reach the others.
  menu.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow") || !menu.showPicker) return;
    event.preventDefault();
    menu.showPicker();
  });
  const selected = () => session.confirmed.selection?.object;
  const names = () => session.confirmed.objects.map(({ name, mesh }) => name || mesh.slice(0, 12));

  const list = group(
    names,
    () =>
      names().map((name, object) => {
        const element = button(name, () =>
          session.set({ selection: object === selected() ? null : { object } }, null),
        );
        const update = () => {
          element.ariaPressed = String(object === selected());
        };
        return { element, update };
      }),
    "objects",
  );

  const item = () => session.confirmed.objects[selected()];
  const details = group(
    () => [selected(), item()?.mesh, item()?.matrix?.length],
    () => {
      if (!item()) return [];
      const number = selected();
      const path = `objects.${number}`;
      const placement = item().matrix ? ["matrix"] : ["position", "euler_deg", "scale"];
      const fields = [...placement, ...(item().mesh === "city" ? ["count"] : [])].map((name) =>
        numberField(session, `${path}.${name}`, boot.fields.object[name], {
          owner: "object",
          whole: name === "count",
          step: { count: 10, scale: Math.max(...item().scale.map(Math.abs)) / 100 || 0.01 }[name],
        }),
      );
      const actions = h(
        "div",
        { class: "row" },
        button("Duplicate", () => session.edit({ op: "copy", number })),
        button("Remove", () => session.edit({ op: "remove", number })),
        item().matrix && button("Drop matrix", () => session.set({ [`${path}.matrix`]: null })),
      );
      return [textField(session, `${path}.name`, "name", 200), ...fields, partOf(actions)];
    },
  );
  return { menu, fields: stack("fields", list, details) };
}
