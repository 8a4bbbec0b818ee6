// @ts-nocheck
// A text box with a searchable list.

import { el, fill } from "../report/dom.js";

const MOST_SHOWN = 200;
let pickers = 0;

/** Names match in any letter case and spacing. @param {string} name @returns {string} */
function loose(name) {
  return name.toLowerCase().replace(/[\s_'’.-]/g, "");
}

/** `onPick` hears of a picked name, or of whatever is left in the box when the player moves on.
 * If `eager`, it also hears of a whole name as soon as that is typed.
 * @param {HTMLInputElement} input @param {string[]} names @param {(text: string) => void} onPick @returns {HTMLElement} */
export function picker(input, names, onPick, { eager = false } = {}) {
  const list = el("ul", { class: "choices", role: "listbox", id: `choices-${++pickers}`, tabindex: -1, hidden: true });
  let [shown, active, picked] = [[], -1, input.value];
  const toggle = (isOpen) => {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  };
  const report = () => {
    if (input.value !== picked) onPick(input.value);
    picked = input.value;
  };
  const pick = (name) => {
    input.value = name;
    toggle(false);
    report();
  };
  const activate = (index) => {
    active = index;
    shown.forEach((_, at) => list.children[at].setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  };
  const open = (typed) => {
    const place = (name) => (loose(name) === loose(typed) ? -2 : loose(name).startsWith(loose(typed)) ? -1 : 0);
    const found = names.filter((name) => loose(name).includes(loose(typed))).sort((a, b) => place(a) - place(b));
    shown = found.slice(0, MOST_SHOWN);
    const option = (name, at) => el("li", { role: "option", id: `${list.id}-${at}`, onclick: () => pick(name) }, name);
    const rest = found.length > MOST_SHOWN ? "Type to narrow the list." : found.length === 0 && "Nothing matches.";
    fill(list, shown.map(option), rest && el("li", { class: "note" }, rest));
    toggle(true);
    activate(typed && shown.length > 0 ? 0 : shown.indexOf(input.value));
  };
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.onfocus = () => (picked = input.value);
  input.onclick = () => {
    if (list.hidden) input.select();
    if (list.hidden) open("");
  };
  input.oninput = () => {
    open(input.value);
    if (eager && (input.value === "" || loose(shown[0] ?? "") === loose(input.value))) report();
  };
  input.onblur = () => pick(input.value);
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Enter") event.preventDefault();
    if (step && list.hidden) open("");
    else if (step) activate(Math.max(0, Math.min(shown.length - 1, active + step)));
    else if (event.key === "Escape") toggle(false);
    else if (["Enter", "Tab"].includes(event.key)) pick((!list.hidden && shown[active]) || input.value);
  };
  list.onmousedown = (event) => event.preventDefault();
  return el("div", { class: "picker" }, input, list);
}
