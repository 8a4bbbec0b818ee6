// The address, which holds every input: `#/v1/PAGE?name=value&…`.

import { Refusal } from "./api.js";
import { tabStore } from "./storage.js";

const PREFIX = "#/v1/";
/** Browsers ignore a page that rewrites its address about 100 times in ten seconds, so writes
 * after these are spaced. */
const QUICK_WRITES = 30;
const WRITE_SPACING = 200;
/** The key of the address that waits to be written, beside the one that it is to replace. */
const UNWRITTEN = "unwritten-address";

/** @type {number[]} */
let writes = [];
let lateWrite;
let isReloaded = performance.getEntriesByType("navigation").some((it) => "type" in it && it.type === "reload");

/** @param {Record<string, string | undefined>} inputs @returns {Record<string, string>} */
function given(inputs) {
  return Object.fromEntries(Object.entries(inputs).flatMap(([name, it]) => (it === undefined ? [] : [[name, it]])));
}

/** @param {string} page @param {Record<string, string | undefined>} inputs @returns {string} */
export function linkTo(page, inputs = {}) {
  const query = new URLSearchParams(given(inputs));
  return `${PREFIX}${page}${query.size > 0 ? "?" : ""}${query}`;
}

/** The link in the address bar, with any change that a reload kept from reaching it. @returns {Link} */
export function currentLink() {
  clearTimeout(lateWrite);
  const [stale, wanted] = (isReloaded && tabStore.getJson(UNWRITTEN)) || [];
  isReloaded = false;
  tabStore.remove(UNWRITTEN);
  const link = new Link(stale === location.hash ? wanted : location.hash);
  if (stale === location.hash) link.set({});
  return link;
}

/** One page's inputs. Changing one rewrites the address, and sends a `change` event. */
export class Link extends EventTarget {
  /** `page` is undefined for a link of another format. @param {string} hash */
  constructor(hash) {
    super();
    const [, page, query] = hash.match(/^#\/v1\/(\w+)\??(.*)$/s) ?? [];
    this.page = hash.length <= 2 ? "home" : page;
    this.inputs = Object.fromEntries(new URLSearchParams(query));
  }

  /** @param {string} name @returns {string | undefined} */
  get(name) {
    return this.inputs[name];
  }

  /** `undefined` removes an input. @param {Record<string, string | undefined>} changes */
  set(changes) {
    this.inputs = given({ ...this.inputs, ...changes });
    this.dispatchEvent(new Event("change"));
    this.#write();
  }

  /** The inputs whose names start with `prefix`, without it.
   * @param {string} prefix @returns {Record<string, string>} */
  group(prefix) {
    const members = Object.entries(this.inputs).filter(([name]) => name.startsWith(prefix));
    return Object.fromEntries(members.map(([name, value]) => [name.slice(prefix.length), value]));
  }

  /** @param {string} prefix
   * @param {Record<string, string>} members @param {Record<string, string | undefined>} others */
  setGroup(prefix, members, others = {}) {
    const names = Object.keys({ ...this.group(prefix), ...members });
    this.set({ ...others, ...Object.fromEntries(names.map((name) => [prefix + name, members[name]])) });
  }

  /** The part of a request that says which rules to load. @returns {{rules?: string, text?: string, set: object}} */
  get rules() {
    return { rules: this.get("rules"), text: this.get("text"), set: this.group("set.") };
  }

  /** The part of a request that says what to make highest or lowest. @returns {{max?: string, min?: string}} */
  get goal() {
    const aim = this.get("aim")?.trim().toLowerCase() ?? "max";
    if (aim !== "max" && aim !== "min") {
      throw new Refusal([
        { message: `cannot aim for \`${this.get("aim")}\``, hints: ["choose max or min"], input: "aim" },
      ]);
    }
    return aim === "min" ? { min: this.get("goal") ?? "result" } : { max: this.get("goal") };
  }

  /** A link to another page about the same rules and settings.
   * @param {string} page @param {Record<string, string | undefined>} inputs @returns {string} */
  beside(page, inputs = {}) {
    const kept = Object.entries(this.inputs).filter(([name]) => /^(rules$|text$|set\.)/.test(name));
    return linkTo(page, { ...inputs, ...Object.fromEntries(kept) });
  }

  /** @returns {string} */
  get address() {
    return `${location.href.split("#")[0]}${linkTo(this.page, this.inputs)}`;
  }

  /** A write that was put off keeps its record, since a reload may already have taken the address before it. */
  #write(wasPutOff = false) {
    clearTimeout(lateWrite);
    const now = Date.now();
    writes = writes.filter((time) => time > now - 10_000);
    const wait = writes.length < QUICK_WRITES ? 0 : writes[writes.length - 1] + WRITE_SPACING - now;
    if (wait > 0) {
      tabStore.set(UNWRITTEN, JSON.stringify([location.hash, linkTo(this.page, this.inputs)]));
      lateWrite = setTimeout(() => this.#write(true), wait);
      return;
    }
    writes.push(now);
    if (!wasPutOff) tabStore.remove(UNWRITTEN);
    history.replaceState(null, "", this.address);
  }
}
