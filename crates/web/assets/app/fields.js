// The fields of forms: a name, a control for each set-up, the help and any fault.

import { el, fill, prose, spoken } from "../report/dom.js";
import { control, grouped } from "./control.js";
import { settingOf } from "./wording.js";

/** @typedef {import("./control.js").Input} Input */

/** More settings than this get a search box, and only this many show at first. */
const FEW_SETTINGS = 8;

let fields = 0;
/** A page has at most one form of settings, and any of its panels may find a fault in them.
 * @type {(faults: import("./api.js").Diagnostic[]) => void} */
let markSettings = () => {};

/** Shows each fault that lies in a setting at its field. @param {import("./api.js").Diagnostic[]} faults */
export function showSettingFaults(faults) {
  markSettings(faults);
}

export class Field {
  #input;
  #controls;
  #reset;
  #assumed;
  #fault;
  /** @type {(string | undefined)[]} */
  #values = [];
  /** @type {string[]} */
  #defaults;

  /** `sides` names the set-ups that are compared, and `onChange` hears which of them was changed.
   * @param {Input} input @param {(value: string | undefined, side: number) => void} onChange @param {string[]} sides */
  constructor(input, onChange, sides = [""]) {
    const [id, label] = [`field-${++fields}`, spoken(input.label ?? input.name, input.doc)];
    const change = (value, side) => {
      this.#values[side] = value;
      this.#refresh();
      onChange(value, side);
    };
    const clear = () => {
      sides.forEach((_, side) => change(undefined, side));
      this.#controls[0].box.focus();
    };
    this.#input = input;
    this.#defaults = sides.map(() => input.default ?? "");
    this.#controls = sides.map((name, side) => {
      const made = control(input, (value) => change(value, side));
      Object.assign(made.box, { id: `${id}-${side}`, name: input.name, ariaLabel: name ? `${label}, ${name}` : null });
      made.box.setAttribute("aria-describedby", `${id}-help ${id}-fault`);
      return made;
    });
    const isEmptiedByTyping = input.kind !== "flag" && input.kind !== "amounts";
    this.#reset = el("button", { type: "button", class: "quiet", title: "Back to the default", onclick: clear }, "↺");
    Object.assign(this.#reset, { ariaLabel: `Reset ${label}`, tabIndex: isEmptiedByTyping ? -1 : 0 });
    this.#assumed = el("span", { class: "badge assumed", title: "No source gives this default" }, "assumed");
    this.#fault = el("p", { class: "field-fault", id: `${id}-fault`, role: "alert" });
    const help = label.endsWith(spoken(input.doc ?? "")) ? "" : (input.doc ?? "");
    const limits = input.limits && [" ", el("span", {}, `(${input.limits.map(grouped).join(" to ")})`)];
    this.node = el(
      "div",
      { class: `field ${input.kind ?? "text"}` },
      el("div", { class: "field-name" }, el("label", { for: `${id}-0` }, label), this.#assumed, this.#reset),
      this.#controls.map(({ node }, side) => el("div", { class: `control series-${side}` }, node)),
      el("p", { class: "help", id: `${id}-help` }, prose(help), limits),
      this.#fault,
    );
    this.#refresh();
  }

  /** @param {(string | undefined)[]} values One for each set-up. */
  show(values) {
    this.#values = [...values];
    this.#refresh();
  }

  /** A default may follow other inputs.
   * @param {string | undefined} text The value that an answer used. @param {number} side */
  showDefault(text, side = 0) {
    if (this.#values[side] === undefined) this.#defaults[side] = text ?? "";
    this.#refresh();
  }

  /** @param {...(string | undefined)} texts One for each set-up. */
  showFault(...texts) {
    fill(this.#fault, prose([...new Set(texts.filter(Boolean))].join(" ")));
    this.#controls.forEach(({ box }, side) => (box.ariaInvalid = String(!!texts[side])));
    if (!texts.some(Boolean)) return;
    for (let fold = this.node.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      fold.open = true;
    }
  }

  #refresh() {
    const isGiven = this.#values.some((value) => value !== undefined);
    this.#reset.hidden = !isGiven;
    this.#assumed.hidden = isGiven || !this.#input.assumed;
    this.#controls.forEach((control, side) => control.show(this.#values[side], this.#defaults[side]));
    const used = this.#defaults.map((usual, side) => this.#values[side] ?? usual);
    this.node.classList.toggle("differs", new Set(used).size > 1);
  }
}

/** @param {Input} input
 * @param {string | undefined} value @param {(value: string | undefined) => void} onChange @returns {Field} */
export function field(input, value, onChange) {
  const made = new Field(input, onChange);
  made.show([value]);
  return made;
}

/** A field whose value lives in the address, under `key`.
 * @param {import("./link.js").Link} link
 * @param {string} key @param {Input} input @param {() => void} changed @returns {Field} */
export function linkedField(link, key, input, changed) {
  return field(input, link.get(key), (value) => {
    link.set({ [key]: value });
    changed();
  });
}

/** The constants of the rules, which the player may replace. A fault in one shows at its field.
 * @param {import("./link.js").Link} link @param {import("./overview.js").Outline} outline @param {() => void} changed
 * @returns {HTMLElement | false} */
export function settingsForm(link, { settings }, changed) {
  const given = link.group("set.");
  const place = ({ name, assumed }) => (Object.hasOwn(given, name) ? 0 : assumed ? 1 : 2);
  const sorted = settings.toSorted((a, b) => place(a) - place(b));
  const made = sorted.map(({ name, input }) => linkedField(link, `set.${name}`, input, changed));
  markSettings = (faults) => {
    const faultOf = ({ name }) => faults.find((fault) => settingOf(fault) === name)?.message;
    made.forEach((field, at) => field.showFault(faultOf(sorted[at])));
  };
  const search = el("input", { type: "search", placeholder: "Find a setting", "aria-label": "Find a setting" });
  const more = el("button", { type: "button", class: "quiet" }, `Show all ${made.length}`);
  const show = (count) => {
    const wanted = spoken(search.value).toLowerCase();
    const isFound = (node, at) => `${spoken(sorted[at].name)} ${node.textContent}`.toLowerCase().includes(wanted);
    made.forEach(({ node }, at) => (node.hidden = at >= count || !isFound(node, at)));
    more.hidden = count >= made.length;
  };
  search.oninput = more.onclick = () => show(Infinity);
  show(Math.max(FEW_SETTINGS, Object.keys(given).length));
  const summary = el("summary", {}, `Settings of the rules (${made.length})`);
  const contents = [summary, made.length > FEW_SETTINGS && search, made.map(({ node }) => node), more];
  return made.length > 0 && el("details", { class: "group", open: Object.keys(given).length > 0 }, contents);
}

/** The outline without the link's settings, so that their defaults show and a bad one can be mended.
 * @param {import("./main.js").Visit} visit @returns {Promise<import("./overview.js").Outline>} */
export function plainOutline({ link, ask }) {
  return ask({ command: "outline", ...link.rules, set: {} });
}
