// The caller's presets, and the key that owns them.
/** @import {Doc, Json} from "../types.js" */
import { request } from "../api.js";
import { boot, notify } from "../dom.js";
import { storage } from "./storage.js";

const KEY = "frusta.owner_key";
const kept = storage("localStorage");

/** Whether the key will outlast the page; if not, it says so. @param {string} key */
function keep(key) {
  if (kept.set(KEY, key)) return true;
  notify("This browser will forget your owner key. Copy it from Presets to keep it.", "error");
  return false;
}

export const presets = {
  /** The preset that the page shows, and its document as saved. @type {Json | null} */
  current: boot.preset && { ...boot.preset, document: boot.first.document },

  get key() {
    return kept.get(KEY) || null;
  },

  /** Checks a key from another browser, and keeps it. @param {string} key */
  async adopt(key) {
    if (!/^[\w-]+$/.test(key)) throw new Error("That is not an owner key.");
    await request("/presets?limit=1", undefined, { headers: { Authorization: `Bearer ${key}` } });
    keep(key);
  },

  /** @param {string} path @param {string} method @param {object} [body] */
  async send(path, method, body) {
    /** @type {Record<string, string>} */
    const headers = this.key ? { Authorization: `Bearer ${this.key}` } : {};
    const reply = await request(`/presets${path}`, body, { method, headers });
    return reply.status === 204 ? null : reply.json();
  },

  /** @param {string} name @param {Doc} document @param {string} [id] The preset to add a revision to. */
  async save(name, document, id) {
    const body = { name, document };
    const saved = await this.send(id ? `/${id}` : "", id ? "PUT" : "POST", body).catch((error) => {
      if (id || error.status !== 401) throw error;
      // This server never issued the key: it is put by, in case its database comes back.
      kept.set(`${KEY}.${Date.now()}`, this.key ?? "");
      kept.set(KEY, "");
      return this.send("", "POST", body);
    });
    const warned = saved.owner_key && !keep(saved.owner_key);
    this.current = { id: saved.id, revision: saved.revision, name, document };
    return { revision: saved.revision, warned };
  },
};
