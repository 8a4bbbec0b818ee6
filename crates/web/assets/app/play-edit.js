// A field for each variable of a fight, with which someone at the real game enters their position.

import { el, fill, spoken } from "../report/dom.js";
import { textBox } from "./control.js";

/** @typedef {{name: string, label: string, value: string, choices: string[]}} Variable */

/** With more variables than this, there is a box to search them. */
const MOST_WITHOUT_SEARCH = 12;

export class PositionForm {
  #edit;
  /** @type {Variable[]} */
  #variables = [];
  /** @type {Map<string, {row: HTMLElement, box: HTMLInputElement | HTMLSelectElement}>} */
  #fields = new Map();
  /** Edits wait for one another, so none is lost to quick typing. */
  #lastEdit = Promise.resolve();
  #rows = el("div", { class: "position" });
  #search = el("input", { type: "search", placeholder: "Find a value", "aria-label": "Find a value" });

  node = el(
    "details",
    { class: "card question", hidden: true, ontoggle: () => this.show(this.#variables) },
    el("summary", {}, "Edit the position"),
    el("p", { class: "note" }, "Enter the figures of a real game. Undo takes an edit back."),
    this.#search,
    this.#rows,
  );

  /** @param {(set: string) => Promise<import("./api.js").Diagnostic[]>} edit It gives the faults. */
  constructor(edit) {
    this.#edit = edit;
    this.#search.oninput = () => this.#filter();
  }

  /** @param {Variable[]} variables */
  show(variables) {
    this.#variables = variables;
    this.node.hidden = variables.length === 0;
    this.#search.hidden = variables.length <= MOST_WITHOUT_SEARCH;
    if (!this.node.open) return;
    if (variables.map(({ name }) => name).join() !== [...this.#fields.keys()].join()) {
      this.#fields = new Map(variables.map((variable) => [variable.name, this.#field(variable)]));
      fill(this.#rows, ...[...this.#fields.values()].map(({ row }) => row));
      this.#filter();
    }
    for (const { name, value } of variables) {
      const box = this.#fields.get(name)?.box;
      // A field that the player has moved on to keeps what is being typed.
      if (box && (box !== document.activeElement || box.dataset.shown !== value))
        box.value = box.dataset.shown = box.dataset.sent = value;
    }
  }

  #filter() {
    const wanted = this.#search.value.trim().toLowerCase();
    this.#fields.forEach(({ row }) => (row.hidden = !row.firstChild?.textContent?.toLowerCase().includes(wanted)));
  }

  /** @param {Variable} variable */
  #field({ name, label, choices, value }) {
    const options = choices.map((choice) => el("option", {}, choice));
    const [box, fault] = [options.length > 0 ? el("select", {}, options) : textBox({}), el("span", { role: "alert" })];
    const commit = () => {
      if (box.value === box.dataset.sent) return;
      // A time is shown in seconds, so a bare number is meant as seconds too.
      const unit = /\d s$/.test(value) && /\d\s*$/.test(box.value) ? " s" : "";
      const set = `${name} = ${(box.dataset.sent = box.value)}${unit}`;
      this.#lastEdit = this.#lastEdit.then(async () => void fill(fault, (await this.#edit(set))[0]?.message));
    };
    box.onchange = commit;
    box.onkeydown = (event) => {
      if (event.key === "Enter") commit();
    };
    return { row: el("div", {}, el("label", {}, el("span", {}, spoken(label)), box), fault), box };
  }
}
