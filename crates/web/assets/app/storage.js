// What the browser keeps. Where site data is blocked or full, a value lasts as long as the page.

class Store {
  #open;
  /** The values that the browser refused. @type {Map<string, string>} */
  #unsaved = new Map();

  /** Even naming a storage throws where site data is blocked. @param {() => Storage} open */
  constructor(open) {
    this.#open = open;
  }

  /** @param {string} key @returns {string | undefined} */
  get(key) {
    return this.#unsaved.get(key) ?? this.#attempt((storage) => storage.getItem(key)) ?? undefined;
  }

  /** A damaged value counts as none. @param {string} key @returns {any} */
  getJson(key) {
    try {
      return JSON.parse(this.get(key) ?? "");
    } catch {
      return undefined;
    }
  }

  /** @param {string} key @param {string} text */
  set(key, text) {
    this.#unsaved.set(key, text);
    this.#attempt((storage) => {
      storage.setItem(key, text);
      this.#unsaved.delete(key);
    });
  }

  /** @param {string} key */
  remove(key) {
    this.#unsaved.delete(key);
    this.#attempt((storage) => storage.removeItem(key));
  }

  /** @param {string} prefix @returns {string[]} */
  keys(prefix) {
    const all = new Set([...(this.#attempt(Object.keys) ?? []), ...this.#unsaved.keys()]);
    return [...all].filter((key) => key.startsWith(prefix));
  }

  /** Whether the value under this key will outlast the page. @param {string} key @returns {boolean} */
  keeps(key) {
    return !this.#unsaved.has(key) && this.#attempt(() => true) === true;
  }

  /** @template T @param {(storage: Storage) => T} action @returns {T | undefined} */
  #attempt(action) {
    try {
      return action(this.#open());
    } catch {
      return undefined;
    }
  }
}

/** Every tab shares this, and it outlasts them. */
export const browserStore = new Store(() => localStorage);
/** This belongs to one tab, and outlasts a reload. */
export const tabStore = new Store(() => sessionStorage);
