/** @import {Session} from "../state/session.js" */
/** @import {Json} from "../types.js" */
import { Refusal } from "../api.js";
import { attempt, button, copy, download, fill, h, notify } from "../dom.js";
import { presets } from "../state/presets.js";
import { afterPause, section, showDialog } from "./dialog.js";

/** Save, find, open, update, fork and delete. @param {Session} session */
export default async function presetsDialog(session) {
  const name = h("input", {
    type: "text",
    "aria-label": "Preset name",
    placeholder: "Name",
    maxlength: 200,
    autofocus: true,
  });
  name.value = presets.current?.name ?? session.document.title;
  const search = h("input", {
    type: "search",
    "aria-label": "Search presets",
    placeholder: "Search by name",
    maxlength: 200,
  });
  const [saving, cards, more, keyRow] = [
    h("span", { class: "row" }),
    h("div", { class: "cards" }),
    h("div"),
    h("div", { class: "row" }),
  ];
  let listing = 0;

  /** @param {string} [id] */
  const save = async (id) => {
    const saved = await presets.save(name.value.trim() || "Untitled", session.document, id);
    if (!saved.warned) notify(id ? `Saved revision ${saved.revision}` : "Saved");
    await refresh();
  };

  /** @param {Json} item */
  const card = (item) => {
    const open = async () => {
      presets.current = await presets.send(`/${item.id}`, "GET");
      session.load(presets.current?.document);
      dialog.close();
    };
    const fork = async () => {
      const { document } = await presets.send(`/${item.id}`, "GET");
      await presets.send("", "POST", {
        name: `${item.name.slice(0, 190).toWellFormed()} (fork)`,
        document,
      });
      await refresh();
    };
    const remove = async () => {
      if (!confirm(`Delete “${item.name}”? Its short links and embeds will stop working.`)) return;
      await presets.send(`/${item.id}`, "DELETE");
      if (presets.current?.id === item.id) presets.current = null;
      await refresh();
    };
    /** @param {string} label @param {() => unknown} action */
    const quiet = (label, action) =>
      button(label, action, { class: "quiet", "aria-label": `${label}: ${item.name}` });
    return h(
      "div",
      { class: "stack" },
      h(
        "button",
        { type: "button", class: "card", onclick: () => attempt(open) },
        h("img", {
          src: new URL(item.thumbnail_url).pathname + new URL(item.thumbnail_url).search,
          alt: "",
          loading: "lazy",
        }),
        h("strong", {}, item.name),
        h(
          "span",
          { class: "muted" },
          `Revision ${item.revision} · ${new Date(item.updated).toLocaleDateString([], { dateStyle: "medium" })}`,
        ),
      ),
      h(
        "div",
        {},
        quiet("Copy link", () => copy(item.url, "the link")),
        quiet("Fork", fork),
        quiet("Delete", remove),
      ),
    );
  };

  /** @param {string} [cursor] */
  const list = async (cursor) => {
    const mine = ++listing;
    const query = new URLSearchParams({ q: search.value, limit: "24", ...(cursor && { cursor }) });
    const nothing = { items: [], next_cursor: null };
    const page = await (presets.key
      ? presets.send(`?${query}`, "GET")
      : Promise.resolve(nothing)
    ).catch((error) => {
      if (error instanceof Refusal && error.status === 401) return nothing;
      throw error;
    });
    if (mine !== listing) return;
    if (!cursor)
      fill(
        cards,
        !page.items.length &&
          h("p", { class: "muted" }, search.value ? "No name matches." : "Nothing saved yet."),
      );
    cards.append(...page.items.map(card));
    fill(more, page.next_cursor && button("Show more", () => list(page.next_cursor)));
  };

  const adopt = async () => {
    const key = prompt(
      `Paste the owner key from your other browser.${presets.key ? " It replaces this browser's own, so copy that first if you still need its presets." : ""}`,
    );
    if (!key) return;
    await presets.adopt(key.trim());
    await refresh();
  };
  const refresh = async () => {
    const { current, key } = presets;
    fill(
      saving,
      current &&
        key &&
        button(`Update “${[...current.name].slice(0, 18).join("")}”`, () => save(current.id), {
          title: `Add a revision to “${current.name}”`,
        }),
      button(current ? "Save as new" : "Save", () => save(), { class: "primary" }),
    );
    const words = "There are no accounts: a key in this browser owns your presets.";
    fill(
      keyRow,
      h("span", { class: "muted gap" }, words),
      key && button("Copy key", () => copy(key, "the owner key")),
      button("Use a key…", adopt),
    );
    await list();
  };
  search.addEventListener(
    "input",
    afterPause(() => attempt(list)),
  );
  name.addEventListener("keydown", ({ key }) => key === "Enter" && attempt(save));

  const saveFile = () =>
    download(
      new Blob([JSON.stringify(session.document, null, 2)], { type: "application/json" }),
      "camera.frusta.json",
    );
  const dialog = showDialog(
    "Presets",
    h("div", { class: "row" }, name, saving, button("Download JSON", saveFile)),
    section("Yours", h("div", { class: "row" }, search), cards, more),
    keyRow,
  );
  await refresh();
}
