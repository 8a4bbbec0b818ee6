// A text box with a searchable list.

import { el, fill } from "../report/dom.js";

const MOST_SHOWN = 200;
let pickers = 0;

/** Names match in any letter case and spacing. @param {string} name @returns {string} */
export function loose(name) {
  return name.toLowerCase().replace(/[\s_'’.-]/g, "");
}

/** How well a name's spellings fit what was typed: 0 is best, and -1 not at all. Its words may come in any order.
 * @param {string[]} spellings @param {string} typed @returns {number} */
function rankOf(spellings, typed) {
  const [whole, words] = [loose(typed), typed.split(/\s+/).map(loose)];
  const tests = [
    (it) => it === whole,
    (it) => it.startsWith(whole),
    (it) => it.includes(whole),
    (it) => words.every((word) => it.includes(word)),
  ];
  return tests.findIndex((test) => spellings.some(test));
}

/** `onPick` hears of a picked name, or of whatever is left in the box when the player moves on.
 * If `eager`, it also hears of a whole name as soon as that is typed. `aliases` gives the other words that find a name.
 * @param {HTMLInputElement} input @param {string[]} names @param {(text: string) => void} onPick
 * @param {{eager?: boolean, aliases?: (name: string) => string[]}} options @returns {HTMLElement} */
export function picker(input, names, onPick, { eager = false, aliases = () => [] } = {}) {
  const list = el("ul", { class: "choices", role: "listbox", id: `choices-${++pickers}`, tabindex: -1, hidden: true });
  /** @type {string[]} */
  let shown = [];
  let [active, picked] = [-1, input.value];
  const rank = (name, typed) => rankOf([name, ...aliases(name)].map(loose), typed);
  const named = (typed) => names.find((name) => name === typed) ?? names.find((name) => rank(name, typed) === 0);
  const toggle = (isOpen) => {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  const report = (text) => {
    if (text !== picked) onPick(text);
    picked = input.value && text;
  };
  const pick = (typed) => {
    input.value = (typed && named(typed)) || typed;
    toggle(false);
    report(input.value);
  };
  const activate = (index) => {
    active = index;
    shown.forEach((_, at) => (list.children[at].ariaSelected = String(at === active)));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  };
  const open = (typed) => {
    const ranked = names.map((name) => ({ name, place: typed ? rank(name, typed) : 0 }));
    const found = ranked.filter(({ place }) => place >= 0).sort((a, b) => a.place - b.place);
    shown = found.slice(0, MOST_SHOWN).map(({ name }) => name);
    const option = (name, at) => el("li", { role: "option", id: `${list.id}-${at}`, onclick: () => pick(name) }, name);
    const rest = found.length > MOST_SHOWN ? "Type to narrow the list." : found.length === 0 && "Nothing matches.";
    fill(list, shown.map(option), rest && el("li", { class: "note" }, rest));
    toggle(true);
    list.scrollIntoView({ block: "nearest" });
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
    const whole = input.value && named(input.value);
    if (eager && whole !== undefined) report(whole);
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
