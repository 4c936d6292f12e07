// The caller's presets, and the key that owns them.
/** @import {Doc, Json} from "../types.js" */
import { request } from "../api.js";
import { boot } from "../dom.js";

const KEY = "frusta.owner_key";

export const presets = {
  /** The preset that the page shows, and its document as saved. @type {Json | null} */
  current: boot.preset && { ...boot.preset, document: boot.first.document },

  get key() {
    return localStorage.getItem(KEY);
  },

  /** Checks a key from another browser, and keeps it. @param {string} key */
  async adopt(key) {
    if (!/^[\w-]+$/.test(key)) throw new Error("That is not an owner key.");
    await request("/presets?limit=1", undefined, { headers: { Authorization: `Bearer ${key}` } });
    localStorage.setItem(KEY, key);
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
      localStorage.setItem(`${KEY}.${Date.now()}`, this.key ?? "");
      localStorage.removeItem(KEY);
      return this.send("", "POST", body);
    });
    if (saved.owner_key) localStorage.setItem(KEY, saved.owner_key);
    this.current = { id: saved.id, revision: saved.revision, name, document };
    return this.current;
  },
};
