// The editing area: a transparent textarea over coloured lines, which also carry the errors.

import { el, fill } from "../report/dom.js";
import { Hints } from "./code-hints.js";
import { indent } from "./code-keys.js";
import { Names } from "./code-names.js";
import { tokenKinds } from "./highlight.js";

/** A fault that has a place in this text.
 * @typedef {import("./api.js").Diagnostic &
 *   {place: {line: number, column: number, end_line: number, end_column: number}}} Mark */

/** @param {string} line @param {number} number @param {Mark[]} faults Those that start on it. @returns {HTMLElement} */
function drawLine(line, number, faults) {
  const [characters, kinds] = [[...line, " "], tokenKinds(line)];
  const covers = ({ place }, column) =>
    column >= place.column && (place.end_line > number || column < Math.max(place.end_column, place.column + 1));
  /** @type {{kind: string, text: string}[]} */
  const runs = [];
  characters.forEach((character, at) => {
    const isMarked = faults.some((fault) => covers(fault, at + 1));
    const kind = `${kinds[at] ? `token-${kinds[at]}` : ""}${isMarked ? " marked" : ""}`;
    const last = runs.at(-1);
    if (last?.kind === kind) last.text += character;
    else runs.push({ kind, text: character });
  });
  const worst = faults.find((fault) => !fault.warning) ?? faults[0];
  const spans = runs.map(({ kind, text }) => (kind ? el("span", { class: kind }, text) : text));
  return el(
    "div",
    { class: worst && (worst.warning ? "warned" : "faulty") },
    spans,
    worst && el("span", { class: "remark" }, worst.message),
  );
}

export class CodeArea {
  #lines = el("div", { class: "lines", "aria-hidden": "true" });
  #box = el("textarea", {
    "aria-label": "Rules",
    "aria-description": "Tab indents. Press Escape and then Tab to leave.",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    wrap: "off",
  });
  /** Unchanged lines keep their nodes, so a key press draws one line. @type {Map<string, HTMLElement[]>} */
  #drawn = new Map();

  names = new Names();

  /** @param {string} text @param {() => void} onEdit */
  constructor(text, onEdit) {
    const box = this.#box;
    box.value = text;
    box.oninput = () => {
      this.mark([]);
      onEdit();
    };
    box.onscroll = () => box.scrollTo(0, 0);
    const hints = new Hints(box, this.#lines, this.names);
    let isLeaving = false;
    box.onkeydown = (event) => {
      if (event.isComposing || event.key === "Shift") return;
      const isDone = hints.press(event) || (!(isLeaving && event.key === "Tab") && indent(box, event));
      isLeaving = event.key === "Escape";
      if (isDone) event.preventDefault();
    };
    this.node = el(
      "div",
      {},
      el("div", { class: "code-area" }, el("div", {}, this.#lines, box)),
      hints.nodes,
      hints.help,
    );
    this.mark([]);
  }

  /** @returns {string} */
  get text() {
    return this.#box.value;
  }

  /** @param {Mark[]} faults */
  mark(faults) {
    const [spare, byLine] = [this.#drawn, Map.groupBy(faults, ({ place }) => place.line)];
    this.#drawn = new Map();
    const nodeOf = (line, at) => {
      const own = byLine.get(at + 1);
      if (own) return drawLine(line, at + 1, own);
      const node = spare.get(line)?.pop() ?? drawLine(line, at + 1, []);
      if (!this.#drawn.get(line)?.push(node)) this.#drawn.set(line, [node]);
      return node;
    };
    fill(this.#lines, this.text.split("\n").map(nodeOf));
  }

  /** @param {{line: number, column: number}} place */
  goTo({ line, column }) {
    const lines = this.text.split("\n").slice(0, line);
    const offset = lines.with(-1, [...lines[lines.length - 1]].slice(0, column - 1).join("")).join("\n").length;
    this.#box.setSelectionRange(offset, offset);
    this.#box.focus();
    this.#lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }
}
