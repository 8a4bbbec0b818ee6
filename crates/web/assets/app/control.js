// The control for one value of an input. Without a value it shows the default, in grey.

import { el, fill } from "../report/dom.js";
import { loose, picker } from "./picker.js";

/** An input as the `form` command gives it.
 * @typedef {{name: string, label?: string, doc?: string, kind?: string, choices?: string[], choice_labels?: string[],
 *   nicknames?: Record<string, string>, limits?: [number, number] | null, optional?: boolean, required?: boolean,
 *   default?: string | null, assumed?: boolean, group?: string | null, group_label?: string | null,
 *   first?: number | null, follows?: string[], character_key?: string | null}} Input
 *
 * `box` is what a label points at. `show` takes a value and the default, both as the library reads them.
 * @typedef {{node: HTMLElement, box: HTMLInputElement, show: (value: string | undefined, usual:
 * string) => void}} Control
 * @typedef {(value: string | undefined) => void} OnChange */

/** @param {Record<string, any>} attributes @returns {HTMLInputElement} */
export function textBox(attributes) {
  return el("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/** @param {number} number @returns {string} */
export function grouped(number) {
  return number.toLocaleString("en", { maximumSignificantDigits: 15, useGrouping: "min2" });
}

/** The player's name for a choice. Other text stays as it is.
 * @param {Input} input @param {string} text @returns {string} */
function choiceLabel({ choices = [], choice_labels = choices }, text) {
  const at = choices.includes(text) ? choices.indexOf(text) : choices.findIndex((it) => loose(it) === loose(text));
  return choice_labels[at] ?? text;
}

/** @param {Input} input @param {string} label @returns {string} */
function choiceOf({ choices = [], choice_labels = choices }, label) {
  return choices[choice_labels.indexOf(label)] ?? label;
}

/** The names and amounts of a list. A comma inside `18,750` or inside a name ends nothing, and a name alone counts 1.
 * @param {Input} input @param {string} text @returns {string[][]} */
function entriesOf({ choices = [] }, text) {
  const entries = [...text.matchAll(/[\s,;]*([^=\s,;][^=]*)(?:=((?:,[\d.]+(?![^,;\n])|[^,;\n])*))?/g)];
  /** @param {string[]} match */
  const separate = ([, written, amount = "1"]) => {
    const names = choices.some((it) => loose(it) === loose(written)) ? [written] : written.split(/[,;\n]/);
    return names.map((name, at) => [name.trim(), at === names.length - 1 ? amount.trim() : "1"]);
  };
  return entries.flatMap(separate).filter(([name]) => name && name !== "none");
}

/** A value in the player's words. @param {Input} input @param {string} text @returns {string} */
export function inWords(input, text) {
  if (input.kind === "integer" && /^-?\d{1,15}$/.test(text)) return grouped(Number(text));
  if (input.kind !== "amounts") return choiceLabel(input, text);
  const entries = entriesOf(input, text).map(([name, amount]) => `${choiceLabel(input, name)}: ${amount}`);
  return entries.join(", ") || "none";
}

/** @param {Input} input @param {HTMLInputElement} box @param {string[]} labels @param {(label: string) => void} onPick
 * @param {boolean} eager @returns {HTMLElement} */
function choicePicker(input, box, labels, onPick, eager) {
  const nicknames = Map.groupBy(Object.entries(input.nicknames ?? {}), ([, choice]) => choice);
  const spellings = (choice) => [choice, ...(nicknames.get(choice) ?? []).map(([nickname]) => nickname)];
  const aliases = new Map(input.choices?.map((choice, at) => [labels[at], spellings(choice)]));
  return picker(box, labels, onPick, { eager, aliases: (label) => aliases.get(label) ?? [] });
}

/** The arrow keys step a whole number from what the box shows. @param {HTMLInputElement} box @param {Input} input */
function stepWithArrows(box, { limits }) {
  box.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key] ?? NaN;
    const next = Number((box.value || box.placeholder).replace(/[,.](?=\d{3}\b)/g, "")) + step;
    if (!Number.isSafeInteger(next) || (limits && (next < limits[0] || next > limits[1]))) return;
    event.preventDefault();
    box.value = String(next);
    box.dispatchEvent(new Event("input"));
  };
}

/** @param {Input} input @param {OnChange} onChange @returns {Control} */
function typedControl(input, onChange) {
  const box = textBox({ inputmode: input.kind === "integer" && input.limits && input.limits[0] >= 0 && "numeric" });
  let current;
  const change = (text) => onChange((current = choiceOf(input, text.trim()) || undefined));
  const labels =
    input.kind === "flag" ? ["yes", "no"] : input.kind === "name" && (input.choice_labels ?? input.choices);
  if (!labels) box.oninput = () => change(box.value);
  if (input.kind === "integer") stepWithArrows(box, input);
  return {
    box,
    node: labels ? choicePicker(input, box, input.optional ? [...labels, "none"] : labels, change, true) : box,
    show(value, usual) {
      // What is being typed stays as it is, although it may be only the start of a name.
      if (value !== current) box.value = choiceLabel(input, (current = value) ?? "");
      box.placeholder = input.required ? "required" : inWords(input, usual) || (input.optional ? "none" : "");
      box.title = labels ? box.value || box.placeholder : "";
    },
  };
}

/** @param {OnChange} onChange @returns {Control} */
function switchControl(onChange) {
  const box = el("input", { type: "checkbox", onchange: () => onChange(box.checked ? "yes" : "no") });
  return { box, node: box, show: (value, usual) => (box.checked = /^(y|t|1|on)/i.test(value ?? usual)) };
}

/** A row for each name in a list, and a picker that adds one.
 * @param {Input} input @param {OnChange} onChange @returns {Control} */
function listControl(input, onChange) {
  const [box, rows] = [textBox({ placeholder: "Add to the list…" }), el("ul", { class: "amounts-list" })];
  /** @type {string[][]} */
  let entries = [];
  let current;
  // A row that has no amount yet is left out, so adding one cannot spoil the answer.
  const change = () => {
    const filled = entries.filter(([, amount]) => amount);
    onChange((current = filled.map((entry) => entry.join("=")).join(", ")));
  };
  const row = (entry) => {
    const label = choiceLabel(input, entry[0]);
    const amount = textBox({ value: entry[1], placeholder: "0", inputmode: "decimal", "aria-label": label });
    amount.oninput = () => {
      entry[1] = amount.value.trim();
      change();
    };
    stepWithArrows(amount, { ...input, limits: input.limits ?? [0, Infinity] });
    const onclick = () => {
      entries = entries.filter((other) => other !== entry);
      draw();
      change();
      box.focus();
    };
    const remove = el("button", { type: "button", class: "quiet", "aria-label": `Remove ${label}`, onclick }, "✕");
    return el("li", {}, el("span", {}, label), amount, remove);
  };
  const draw = () => fill(rows, entries.map(row));
  const add = (text) => {
    const pasted = text.includes("=") ? entriesOf(input, text) : [];
    const choice = choiceOf(input, text);
    if (pasted.length === 0 && !input.choices?.includes(choice)) return;
    const placeOf = (name) => entries.findIndex(([other]) => loose(other) === loose(name));
    box.value = "";
    for (const entry of pasted) entries[placeOf(entry[0]) < 0 ? entries.length : placeOf(entry[0])] = entry;
    if (pasted.length === 0 && placeOf(choice) < 0) entries.push([choice, ""]);
    draw();
    if (pasted.length > 0) change();
    else rows.children[placeOf(choice)].querySelector("input")?.select();
  };
  return {
    box,
    node: el("div", {}, rows, choicePicker(input, box, input.choice_labels ?? input.choices ?? [], add, false)),
    show(value, usual) {
      rows.classList.toggle("default", value === undefined);
      if ((value ?? usual) === current) return;
      entries = entriesOf(input, (current = value ?? usual));
      draw();
    },
  };
}

/** @param {Input} input @param {OnChange} onChange @returns {Control} */
export function control(input, onChange) {
  if (input.kind === "amounts") return listControl(input, onChange);
  const isSwitch = input.kind === "flag" && !input.optional && !input.required;
  return isSwitch ? switchControl(onChange) : typedControl(input, onChange);
}
