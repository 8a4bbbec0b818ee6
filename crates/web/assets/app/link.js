// @ts-nocheck
// The address, which holds every input: `#/v1/PAGE?name=value&…`.

const PREFIX = "#/v1/";
/** Browsers ignore a page that rewrites its address much more often than this in ten seconds. */
const MOST_WRITES = 80;

let writes = [];
let lateWrite;

/** @param {string} page @param {Record<string, string | undefined>} inputs @returns {string} */
export function linkTo(page, inputs = {}) {
  const query = new URLSearchParams(Object.entries(inputs).filter(([, value]) => value !== undefined));
  return `${PREFIX}${page}${query.size > 0 ? "?" : ""}${query}`;
}

/** One page's inputs. Changing one rewrites the address. */
export class Link {
  /** `page` is undefined for a link of another format. @param {string} hash */
  constructor(hash) {
    clearTimeout(lateWrite);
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
    this.inputs = Object.fromEntries(
      Object.entries({ ...this.inputs, ...changes }).filter(([, value]) => value !== undefined),
    );
    this.#write();
  }

  /** The inputs whose names start with `prefix`, without it. @param {string} prefix @returns {Record<string, string>} */
  group(prefix) {
    const members = Object.entries(this.inputs).filter(([name]) => name.startsWith(prefix));
    return Object.fromEntries(members.map(([name, value]) => [name.slice(prefix.length), value]));
  }

  /** @param {string} prefix @param {Record<string, string>} members @param {Record<string, string | undefined>} others */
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
    return this.get("aim") === "min" ? { min: this.get("goal") ?? "result" } : { max: this.get("goal") };
  }

  /** A link to another page about the same rules and settings.
   * @param {string} page @param {Record<string, string | undefined>} inputs @returns {string} */
  beside(page, inputs = {}) {
    const kept = Object.entries(this.inputs).filter(([name]) => /^(rules$|text$|set\.)/.test(name));
    return linkTo(page, { ...inputs, ...Object.fromEntries(kept) });
  }

  /** @returns {string} */
  get address() {
    return `${location.origin}/${linkTo(this.page, this.inputs)}`;
  }

  #write() {
    clearTimeout(lateWrite);
    writes = writes.filter((time) => time > Date.now() - 10_000);
    if (writes.length >= MOST_WRITES) {
      lateWrite = setTimeout(() => this.#write(), 300);
      return;
    }
    writes.push(Date.now());
    history.replaceState(null, "", this.address);
  }
}
