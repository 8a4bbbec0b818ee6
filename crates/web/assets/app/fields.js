// @ts-nocheck
// The fields of forms. An empty field means its default, which shows as the placeholder.

import { el, fill, prose, spoken } from "../report/dom.js";
import { picker } from "./picker.js";

/** @typedef {{name: string, label?: string, doc?: string, kind?: string, choices?: string[], limits?: [number, number] | null,
 *   optional?: boolean, required?: boolean, default?: string | null, assumed?: boolean}} Input
 * @typedef {{node: HTMLElement, showDefault: (text: string | null | undefined) => void, showFault: (text?: string) => void}} Field */

let fields = 0;

/** @param {Record<string, any>} attributes @returns {HTMLInputElement} */
export function textBox(attributes) {
  return el("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/** @param {number} number @returns {string} */
function grouped(number) {
  return number.toLocaleString("en", { maximumSignificantDigits: 15, useGrouping: "min2" });
}

/** The arrow keys step a whole number from what the box shows. @param {KeyboardEvent} event @param {Input} input */
function stepNumber(event, { limits }) {
  const [box, step] = [event.target, { ArrowUp: 1, ArrowDown: -1 }[event.key]];
  const next = Number(box.value || box.placeholder) + step;
  if (!Number.isSafeInteger(next) || (limits && (next < limits[0] || next > limits[1]))) return;
  event.preventDefault();
  box.value = next;
  box.dispatchEvent(new Event("input"));
}

/** @param {Input} input @param {HTMLInputElement} box @param {() => void} changed @returns {any} */
function control(input, box, changed) {
  if (input.kind === "name" || input.kind === "flag") {
    const names = input.kind === "flag" ? ["yes", "no"] : input.choices;
    return picker(box, input.optional ? [...names, "none"] : names, changed, { eager: true });
  }
  box.oninput = changed;
  if (input.kind === "integer") box.onkeydown = (event) => stepNumber(event, input);
  if (input.kind !== "amounts") return box;
  const adder = textBox({ placeholder: "Add to the list…", "aria-label": `Add to ${spoken(input.name)}` });
  const add = (name) => {
    adder.value = "";
    if (!input.choices.includes(name)) return;
    box.value = [box.value || box.dataset.default, `${name}=1`].filter(Boolean).join(", ");
    box.focus();
    box.setSelectionRange(box.value.length - 1, box.value.length);
    changed();
  };
  return [box, picker(adder, input.choices, add)];
}

/** @param {Input} input @param {string | undefined} value @param {(value: string | undefined) => void} onChange @returns {Field} */
export function field(input, value, onChange) {
  const id = `field-${++fields}`;
  const isSwitch = input.kind === "flag" && !input.optional && !input.required;
  const inputmode = input.kind === "integer" && input.limits?.[0] >= 0 && "numeric";
  const box = textBox({
    id,
    name: input.name,
    value,
    inputmode,
    "aria-describedby": `${id}-help ${id}-fault`,
    type: isSwitch ? "checkbox" : "text",
  });
  const label = input.label ?? spoken(input.name, input.doc);
  const change = (text) => {
    value = text;
    refresh();
    onChange(value);
  };
  const clear = () => {
    box.value = "";
    change(undefined);
    box.focus();
  };
  const reset = el(
    "button",
    {
      type: "button",
      class: "quiet",
      tabindex: isSwitch ? 0 : -1,
      "aria-label": `Reset ${label}`,
      title: "Back to the default",
      onclick: clear,
    },
    "↺",
  );
  const assumed =
    input.assumed && el("span", { class: "badge assumed", title: "No source gives this default" }, "assumed");
  const refresh = () => {
    reset.hidden = value === undefined;
    if (assumed) assumed.hidden = value !== undefined;
    if (isSwitch) box.checked = /^(y|t|1|on)/i.test(value ?? box.dataset.default);
  };
  if (isSwitch) box.onchange = () => change(box.checked ? "yes" : "no");
  const fault = el("p", { class: "field-fault", id: `${id}-fault`, role: "alert" });
  const node = el(
    "div",
    { class: `field ${input.kind ?? "text"}` },
    el("div", { class: "field-name" }, el("label", { for: id }, label), assumed, reset),
    el("div", { class: "control" }, isSwitch ? box : control(input, box, () => change(box.value.trim() || undefined))),
    el(
      "p",
      { class: "help", id: `${id}-help` },
      prose(input.doc ?? ""),
      input.limits && " ",
      input.limits && el("span", {}, `(${input.limits.map(grouped).join(" to ")})`),
    ),
    fault,
  );
  const showDefault = (text) => {
    if (value !== undefined && box.placeholder) return;
    box.dataset.default = text ?? "";
    box.placeholder = input.required ? "required" : text || (input.optional ? "none" : "");
    refresh();
  };
  const showFault = (text) => {
    fill(fault, text && prose(text));
    box.setAttribute("aria-invalid", !!text);
    if (text) node.closest("details")?.setAttribute("open", "");
  };
  showDefault(input.default);
  return { node, showDefault, showFault };
}

/** A field whose value lives in the address, under `key`.
 * @param {import("./link.js").Link} link @param {string} key @param {Input} input @param {() => void} changed @returns {Field} */
export function linkedField(link, key, input, changed) {
  return field(input, link.get(key), (value) => {
    link.set({ [key]: value });
    changed();
  });
}

/** The constants of the rules, which the player may replace.
 * @param {import("./link.js").Link} link @param {import("./overview.js").Outline} outline @param {() => void} changed
 * @returns {HTMLElement | false} */
export function settingsForm(link, { settings }, changed) {
  const given = link.group("set.");
  const place = ({ name, assumed }) => (Object.hasOwn(given, name) ? 0 : assumed ? 1 : 2);
  const setting = ({ name, doc, text, assumed }) =>
    linkedField(link, `set.${name}`, { name, doc, default: text, assumed, kind: "setting" }, changed).node;
  const nodes = settings.toSorted((a, b) => place(a) - place(b)).map(setting);
  const oninput = ({ target }) =>
    nodes.forEach(
      (node) => (node.hidden = !node.textContent.toLowerCase().includes(spoken(target.value).toLowerCase())),
    );
  const search =
    nodes.length > 8 &&
    el("input", { type: "search", placeholder: "Find a setting", "aria-label": "Find a setting", oninput });
  const summary = el("summary", {}, `Settings of the rules (${nodes.length})`);
  return (
    nodes.length > 0 && el("details", { class: "group", open: Object.keys(given).length > 0 }, summary, search, nodes)
  );
}

/** The outline without the link's settings, so that their defaults show and a bad one can be mended.
 * @param {import("./main.js").Visit} visit @returns {Promise<import("./overview.js").Outline>} */
export function plainOutline({ link, ask }) {
  return ask({ command: "outline", ...link.rules, set: {} });
}
