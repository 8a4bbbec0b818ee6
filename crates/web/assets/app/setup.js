// The form of a calculator or a fight: the character, the inputs that matter most, and the rest in groups.

import { el, fill, spoken } from "../report/dom.js";
import { CharacterMenu } from "./characters.js";
import { inWords } from "./control.js";
import { Field } from "./fields.js";
import { InputWords } from "./input-words.js";
import { SIDE_NAMES, Sides } from "./sides.js";
import { offerUndo } from "./undo.js";

/** @typedef {import("./control.js").Input} Input @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {import("../report/report.js").Report} Report */

/** Groups start open until this many fields are on show, unless the calculator names the few that matter. */
const MOST_OPEN_FIELDS = 10;
const UNGROUPED = "More inputs";

export class SetupForm {
  #inputs;
  #changed;
  #sides;
  #characters;
  /** @type {Map<string, Field>} */
  #fields = new Map();
  /** Each redraws something that depends on the values. @type {(() => void)[]} */
  #refreshers = [];
  #body = el("div");

  /** @param {import("./link.js").Link} link @param {Input[]} inputs @param {() => void} changed */
  constructor(link, inputs, changed) {
    [this.#inputs, this.#changed] = [inputs, changed];
    this.words = new InputWords(inputs);
    this.#characters = new CharacterMenu(link, inputs, (change) => {
      this.#sides.changeA(change);
      this.#update();
    });
    this.#sides = new Sides(link, inputs);
    this.node = el("div", { class: "setup" }, this.#characters.node, this.#body);
    this.#draw();
  }

  /** The inputs of each set-up. @returns {Record<string, string>[]} */
  get setups() {
    return this.#sides.all;
  }

  /** Adds set-up B, or removes it. @returns {HTMLElement} */
  compareButton() {
    const label = () => (this.setups.length > 1 ? "Remove B" : "Compare two set-ups");
    const compareWith = (inputs) => {
      this.#sides.compareWith(inputs);
      this.#draw();
      this.#changed();
      fill(button, label());
    };
    const onclick = () => {
      const [a, b] = this.setups;
      compareWith(b ? undefined : a);
      if (b) offerUndo("Set-up B removed.", () => compareWith(b));
    };
    const button = el("button", { type: "button", class: "quiet", onclick }, label());
    return button;
  }

  /** Shows the values that an answer used as the defaults. @param {Report} report @param {number} side */
  showDefaults({ inputs }, side) {
    this.#fields.forEach((field, name) => field.showDefault(inputs.find(({ label }) => label === name)?.text, side));
  }

  /** @param {...Diagnostic[]} faults A list for each set-up. */
  showFaults(...faults) {
    const words = (name) => (list) =>
      list.flatMap((fault) => (fault.input === name ? [this.words.complaint(fault)] : [])).join("; ");
    this.#fields.forEach((field, name) => field.showFault(...faults.map(words(name))));
  }

  /** A fault that names its field, for showing away from it. @param {Diagnostic} fault @returns {Diagnostic} */
  located(fault) {
    return this.words.located(fault);
  }

  /** @param {string[]} names @param {string | undefined} value @param {number} side */
  #set(names, value, side) {
    names.forEach((name) => this.#sides.set(name, value, side));
    if (side === 0) this.#characters.remember(names);
    this.#update();
  }

  #update() {
    this.#showValues();
    this.#changed();
  }

  #showValues() {
    const setups = this.setups;
    this.#fields.forEach((field, name) => field.show(setups.map((inputs) => inputs[name])));
    this.#refreshers.forEach((refresh) => refresh());
  }

  #draw() {
    const isCompared = this.setups.length > 1;
    const named = this.#inputs.filter(({ first }) => Number.isInteger(first));
    const main = named.length > 0 ? named : this.#inputs.filter(({ group }) => !group);
    const top = [...new Set([...main, ...this.#inputs.filter(({ required }) => required)])];
    top.sort((a, b) => (a.first ?? top.length) - (b.first ?? top.length));
    const rest = this.#inputs.filter((input) => !top.includes(input));
    const isAlone = (input) => !this.#inputs.some((other) => other !== input && other.group === input.group);
    const titleOf = (input) => (input.group && !isAlone(input) ? spoken(input.group_label) : UNGROUPED);
    const groups = [...Map.groupBy(rest, titleOf)].sort(
      ([a], [b]) => Number(a === UNGROUPED) - Number(b === UNGROUPED),
    );
    let count = top.length;
    const fold = ([title, members]) => {
      const isOpen = named.length === 0 ? count < MOST_OPEN_FIELDS : this.#inputs.length <= MOST_OPEN_FIELDS;
      count += members.length;
      const qualified = (input) => ({ ...input, label: `${spoken(input.group_label)}: ${input.label}` });
      const shown = members.map((input) => (input.group && title === UNGROUPED ? qualified(input) : input));
      return this.#group(title, shown, isOpen);
    };
    this.#refreshers = [];
    const heads = SIDE_NAMES.map((name, side) => el("span", { class: `side series-${side}` }, name));
    const help = el("p", { class: "help" }, "A change to A applies to both, except where you have changed B.");
    this.node.classList.toggle("compared", isCompared);
    fill(
      this.#body,
      isCompared && [help, el("div", { class: "side-names" }, heads)],
      el("div", { class: "group" }, ...top.map((input) => this.#field({ ...input, label: this.words.label(input) }))),
      groups.map(fold),
    );
    this.#showValues();
  }

  /** A closed group still tells what it hides. @param {string} title @param {Input[]} members @param {boolean} open */
  #group(title, members, open) {
    const badge = el("span", { class: "badge" });
    this.#refreshers.push(() => {
      const [a, b = a] = this.setups;
      const given = members.filter(({ name }) => a[name] !== undefined).length;
      const differing = members.filter(({ name }) => a[name] !== b[name]).length;
      badge.hidden = given + differing === 0;
      fill(badge, differing > 0 ? `${differing} ${differing === 1 ? "differs" : "differ"}` : `${given} set`);
    });
    const fields = members.map((input) => this.#field(input));
    const labels = members.map((input) => spoken(input.label ?? input.name, input.doc)).join(", ");
    const summary = el("summary", {}, title, " ", badge, el("span", { class: "help" }, labels));
    return el("details", { class: "group", open }, summary, fields);
  }

  /** @param {Input} input @returns {HTMLElement} */
  #field(input) {
    const sides = this.setups.length > 1 ? SIDE_NAMES : undefined;
    const field = new Field(input, (value, side) => this.#set([input.name], value, side), sides);
    this.#fields.set(input.name, field);
    const followers = this.#inputs.filter(({ follows }) => follows?.includes(input.name));
    if (followers.length > 0 && !sides) field.node.append(this.#overrides(followers));
    return field.node;
  }

  /** Names the typed values that stand in place of a choice's own, since they outlast a change of choice.
   * @param {Input[]} followers @returns {HTMLElement} */
  #overrides(followers) {
    const node = el("p", { class: "help overrides" });
    this.#refreshers.push(() => {
      const [typed] = this.setups;
      const given = followers.filter(({ name }) => typed[name] !== undefined);
      const valueOf = (input) => (input.kind === "amounts" ? "" : ` to ${inWords(input, typed[input.name])}`);
      const words = given.map((input) => `“${spoken(input.label ?? "", input.doc)}”${valueOf(input)}`);
      const names = given.map(({ name }) => name);
      const onclick = () => {
        this.#set(names, undefined, 0);
        offerUndo("Your own figures were cleared.", () => names.forEach((name) => this.#set([name], typed[name], 0)));
      };
      const clear = el("button", { type: "button", class: "quiet", onclick }, "Use the usual");
      fill(node, given.length > 0 && [`You have set ${words.join(", ")}.`, clear]);
    });
    return node;
  }
}

/** The form of the fight that the link plays. There is none unless `expr` calls a function without arguments.
 * @param {import("./main.js").Visit} visit @param {() => void} changed @returns {Promise<SetupForm | null>} */
export async function fightForm({ link, ask }, changed) {
  const expr = link.get("expr") ?? "";
  if (!/^\w+\(\)$/.test(expr)) return null;
  // The fight itself shows whatever is wrong with its rules.
  const form = await ask({ command: "form", ...link.rules, set: {}, expr }).catch(() => null);
  if (form?.inputs.length > 0) return new SetupForm(link, form.inputs, changed);
  link.set({ character: undefined });
  return null;
}
