/**
 * The browser's storage or, where that is blocked or full, one that lasts as long as the page.
 * @param {"localStorage" | "sessionStorage"} name
 */
export function storage(name) {
  /** @type {Map<string, string>} */
  const unsaved = new Map();
  return {
    /** Empty if there is nothing. @param {string} key */
    get(key) {
      try {
        return unsaved.get(key) ?? window[name].getItem(key) ?? "";
      } catch {
        return "";
      }
    },
    /** Whether it will outlast the page. @param {string} key @param {string} value */
    set(key, value) {
      try {
        window[name].setItem(key, value);
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
      return !unsaved.has(key);
    },
  };
}
