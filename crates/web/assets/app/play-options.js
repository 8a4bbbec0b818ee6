// The options of a choice. Each keeps its place and its key from turn to turn, and is greyed while it is illegal.

import { cellText, meter, reach } from "../report/bars.js";
import { el, fill, prose } from "../report/dom.js";
import { textBox } from "./control.js";
import { picker } from "./picker.js";

/** @typedef {{label: string, help: string, position: number | null, effects: string[]}} Item */

/** More options than this are a searchable list. */
const MOST_BUTTONS = 40;
/** The keyboard row by row, without the `u` that undoes. */
const KEYS = "1234567890qwertyiopasdfghjklzxcvbnm";

/** @param {Item} item @returns {any} */
function drawEffects({ help, position, effects }) {
  if (effects.length === 0) return position === null ? "not now" : el("span", { class: "stand-in" }, prose(help));
  return effects.map((effect, at) => [el("span", { class: "effect" }, effect, at + 1 < effects.length && ","), " "]);
}

export class Options {
  #choose;
  /** @type {Item[]} */
  #items = [];
  /** @type {(string | undefined)[]} */
  #keys = [];
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
  #title = el("h2");
  #grid = el("div", { class: "option-grid" });
  #search = el("div");
  #note = el("p", { class: "note" }, "Under each option is what changes by your next move; ≈ marks an average.");

  node = el("div", { class: "stack options-menu", hidden: true }, this.#title, this.#search, this.#grid, this.#note);

  /** @param {(position: number) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /** @param {import("./play-arena.js").Turn} turn @param {string} title */
  show({ menu, options, advised }, title) {
    // A number goes by its value, so that 3 never means 2. Longer numbers are typed in full.
    const isNumeric = options.some((option) => typeof option === "number");
    const isTyped = menu.length > MOST_BUTTONS || (isNumeric && menu.some(({ label }) => label.length > 1));
    this.#items = menu;
    this.#keys = menu.map(({ label }, at) => (isTyped ? undefined : isNumeric ? label : KEYS[at]));
    this.node.hidden = menu.length === 0;
    this.#title.textContent = title;
    this.#note.hidden = !menu.some(({ effects }) => effects.length > 0);
    this.#showSearch(isTyped);
    this.#keepButtons(menu.length <= MOST_BUTTONS ? menu.length : 0);
    this.#buttons.forEach((button, at) => {
      const { label, help, position, effects } = menu[at];
      Object.assign(button, { ariaDisabled: String(position === null), title: [help, ...effects].join("\n").trim() });
      fill(
        button,
        el("span", { class: "name" }, this.#keys[at] && el("kbd", {}, this.#keys[at]), label),
        el("span", { class: "worth" }),
        el("span", { class: "effects" }, drawEffects(menu[at])),
        el("span", { class: "help" }, prose(help)),
        position !== null && position === advised && el("span", { class: "advice" }, "advised"),
      );
    });
  }

  /** Shows or hides the rules' own help on the buttons. @param {boolean} isShown */
  describe(isShown) {
    this.#grid.classList.toggle("described", isShown);
  }

  /** An empty list keeps room for the worths. It tells whether there are buttons to show them on.
   * @param {import("../report/bars.js").Figure[]} [worths] In the order of the legal options. @returns {boolean} */
  showWorths(worths) {
    const range = reach(worths ?? []);
    this.#grid.classList.toggle("with-worths", !!worths);
    this.#buttons.forEach((button, at) => {
      const worth = worths?.[this.#items[at].position ?? NaN];
      const mark = worth?.tooltip && el("strong", { class: "mark good" }, `★ ${worth.tooltip}`);
      fill(button.children[1], worth && [cellText(worth), mark, meter(worth, range)]);
    });
    return this.#buttons.length > 0;
  }

  /** @param {string} key */
  press(key) {
    const box = this.#search.querySelector("input");
    if (box && /^[\d-]$/.test(key)) box.focus();
    else this.#take(this.#keys.indexOf(key));
  }

  /** @param {number} at */
  #take(at) {
    const position = this.#items[at]?.position;
    if (typeof position === "number") this.#choose(position);
  }

  /** The buttons outlive a turn, and so does the focus on one. @param {number} count */
  #keepButtons(count) {
    this.#buttons.splice(count).forEach((button) => button.remove());
    for (let at = this.#buttons.length; at < count; at++) {
      // The second click of a double click is no new choice.
      const onclick = ({ detail }) => detail !== 2 && this.#take(at);
      this.#buttons.push(this.#grid.appendChild(el("button", { type: "button", class: "option", onclick })));
    }
  }

  /** @param {boolean} isWanted */
  #showSearch(isWanted) {
    const hadFocus = this.#search.contains(document.activeElement);
    const labels = this.#items.filter(({ position }) => position !== null).map(({ label }) => label);
    const box = textBox({ "aria-label": "Option", placeholder: `Type one of ${labels.length} options, then Enter` });
    // Leaving the box also reports its text, which must not make a move.
    const onPick = (label) =>
      document.activeElement === box && this.#take(this.#items.findIndex((item) => item.label === label));
    fill(this.#search, isWanted && picker(box, labels, onPick));
    this.#search.hidden = !isWanted;
    if (hadFocus) box.focus();
  }
}
