// The inputs of the set-ups in the address. B is a copy of A, apart from what the player has changed in it.

/** @typedef {import("./control.js").Input} Input */

export const SIDE_NAMES = ["Set-up A", "Set-up B"];
const PREFIXES = ["in.", "b."];

export class Sides {
  #link;
  #inputs;
  /** The inputs in which B goes its own way. Equal texts cannot tell, as A may pass through B's while it is typed. */
  #apart = new Set();

  /** @param {import("./link.js").Link} link @param {Input[]} inputs */
  constructor(link, inputs) {
    [this.#link, this.#inputs] = [link, inputs];
    this.#findApart();
  }

  /** The inputs of each set-up. @returns {Record<string, string>[]} */
  get all() {
    return PREFIXES.slice(0, this.#link.get("compare") ? 2 : 1).map((prefix) => this.#link.group(prefix));
  }

  /** @param {Record<string, string> | undefined} inputs B's, or nothing to remove B. */
  compareWith(inputs) {
    this.#link.setGroup(PREFIXES[1], inputs ?? {}, { compare: inputs && "yes" });
    this.#findApart();
  }

  /** Runs a change to A, and repeats it in B wherever B is a copy. @param {() => void} change */
  changeA(change) {
    const [before, b] = this.all;
    change();
    if (!b) return;
    const [a] = this.all;
    const isCopy = ({ name, follows = [] }) => ![name, ...follows].some((it) => this.#apart.has(it));
    const copied = this.#inputs.filter((input) => a[input.name] !== before[input.name] && isCopy(input));
    this.#link.set(Object.fromEntries(copied.map(({ name }) => [PREFIXES[1] + name, a[name]])));
  }

  /** @param {string} name @param {string | undefined} value @param {number} side */
  set(name, value, side) {
    const write = () => this.#link.set({ [PREFIXES[side] + name]: value });
    if (side === 0) return this.changeA(write);
    write();
    const isApart = value !== this.all[0][name];
    if (isApart) this.#apart.add(name);
    else this.#apart.delete(name);
    // What was typed for A's choice, such as a weapon's own attack, does not describe another choice.
    for (const follower of this.#inputs.filter((it) => it.follows?.includes(name) && !this.#apart.has(it.name))) {
      this.#link.set({ [PREFIXES[1] + follower.name]: isApart ? undefined : this.all[0][follower.name] });
    }
  }

  #findApart() {
    const [a, b = a] = this.all;
    this.#apart = new Set(this.#inputs.map(({ name }) => name).filter((name) => a[name] !== b[name]));
  }
}
