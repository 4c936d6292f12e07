/** @import {Session} from "../state/session.js" */
/** @import {Views} from "../views/views.js" */
import { API } from "../api.js";
import { boot, button, copy, download, fill, h } from "../dom.js";
import { offeredControls } from "../panels/controls.js";
import { same } from "../state/paths.js";
import { presets } from "../state/presets.js";
import { snapshot } from "../views/snapshot.js";
import { section, showDialog } from "./dialog.js";

/** @param {Session} session @param {Views} views */
export default async function share(session, views) {
  const site = boot.public_url;
  const link = `${site}/#${await session.fragment()}`;
  const { document } = session;
  const short = h("div", { class: "stack" });

  const showShort = () => {
    const { current } = presets;
    if (!current || !same(current.document, document)) {
      const name = h("input", {
        type: "text",
        "aria-label": "Preset name",
        placeholder: "Name",
        maxlength: 200,
        value: current?.name ?? document.title,
      });
      const save = async () => {
        await presets.save(name.value.trim() || "Untitled", document);
        showShort();
        short.querySelector("button")?.focus();
      };
      const words = h("p", { class: "muted" }, "These need a preset, saved on this server.");
      return fill(
        short,
        section(
          "Short link and embed",
          words,
          h("div", { class: "row" }, name, button("Save preset", save)),
        ),
      );
    }
    const address = `${current.id}/${current.revision}`;
    const embed = copyRow("the iframe snippet", "");
    const boxes = offeredControls(document).map(({ label }, i) =>
      h("input", {
        type: "checkbox",
        value: label,
        checked: i < 3,
        onchange: () => writeSnippet(),
      }),
    );
    const writeSnippet = () => {
      const controls = boxes
        .filter(({ checked }) => checked)
        .map(({ value }) => encodeURIComponent(value.replaceAll(",", "")));
      const src = `${site}/embed/${address}?controls=${controls.join(",")}`;
      // Letting the browser write the markup keeps the preset's name text.
      const attributes = {
        src,
        title: current.name,
        width: "100%",
        height: 420,
        frameborder: 0,
        loading: "lazy",
      };
      embed.input.value = h("iframe", attributes).outerHTML;
    };
    writeSnippet();
    const choices = h(
      "div",
      { class: "controls" },
      h("span", { class: "muted" }, "Controls"),
      boxes.map((box) => h("label", { class: "check" }, box, box.value)),
    );
    fill(
      short,
      section("Short link", copyRow("the short link", `${site}/p/${address}`).row),
      section("Embed", embed.row, choices),
    );
  };
  showShort();

  const files =
    document.cameras || document.objects.some(({ mesh }) => !boot.meshes_to_add.includes(mesh));
  const about = files
    ? "It names opened files, which this server keeps only while a preset uses them: save one too."
    : "It holds the whole document. Nothing is stored.";
  const curl = `curl ${site}${API}/camera -H 'Content-Type: application/json' -d '${JSON.stringify(document.camera)}'`;
  const pictures = Object.entries({ Camera: [0], Observer: [1], Both: [0, 1] }).map(
    ([name, which]) =>
      button(
        name,
        async () => download(await snapshot(views, which), `frusta-${name.toLowerCase()}.png`),
        { "aria-label": `PNG: ${name}` },
      ),
  );
  showDialog(
    "Share",
    section("Full link", copyRow("the link", link).row, h("p", { class: "muted" }, about)),
    short,
    section("This camera by REST", copyRow("the curl call", curl).row),
    section("PNG", h("div", { class: "row" }, pictures)),
  );
}

/** @param {string} what @param {string} value */
function copyRow(what, value) {
  const input = h("input", {
    type: "text",
    class: "code",
    readonly: true,
    value,
    "aria-label": what.replace("the ", ""),
    onfocus: () => input.select(),
  });
  return {
    input,
    row: h(
      "div",
      { class: "row" },
      input,
      button("Copy", () => copy(input.value, what), { "aria-label": `Copy ${what}` }),
    ),
  };
}
