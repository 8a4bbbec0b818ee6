// @ts-nocheck
// The editing area: a transparent textarea over coloured lines, which also carry the compiler's errors.

import { el, fill } from "../report/dom.js";
import { tokenKinds } from "./highlight.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic */

/** @param {string} line @param {number} number @param {Diagnostic[]} faults Those that start on it. @returns {HTMLElement} */
function drawLine(line, number, faults) {
  const [characters, kinds] = [[...line, " "], tokenKinds(line)];
  const covers = ({ place }, column) =>
    column >= place.column && (place.end_line > number || column < Math.max(place.end_column, place.column + 1));
  const runs = [];
  characters.forEach((character, at) => {
    const kind = `${kinds[at] ? `token-${kinds[at]}` : ""}${faults.some((fault) => covers(fault, at + 1)) ? " marked" : ""}`;
    if (runs.at(-1)?.kind === kind) runs.at(-1).text += character;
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
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    wrap: "off",
  });
  /** Unchanged lines keep their nodes, so a key press draws one line. @type {Map<string, HTMLElement[]>} */
  #drawn = new Map();

  node = el("div", { class: "code-area" }, el("div", {}, this.#lines, this.#box));

  /** @param {string} text @param {() => void} onEdit */
  constructor(text, onEdit) {
    this.#box.value = text;
    this.#box.oninput = () => {
      this.mark([]);
      onEdit();
    };
    this.#box.onscroll = () => this.#box.scrollTo(0, 0);
    this.#box.onkeydown = (event) => {
      if (event.key === "Enter" && !(event.ctrlKey || event.metaKey || event.isComposing)) this.#breakLine(event);
    };
    this.mark([]);
  }

  /** @returns {string} */
  get text() {
    return this.#box.value;
  }

  /** @param {Diagnostic[]} faults Each has a place in this text. */
  mark(faults) {
    const [spare, byLine] = [this.#drawn, Map.groupBy(faults, ({ place }) => place.line)];
    this.#drawn = new Map();
    const nodeOf = (line, at) => {
      if (byLine.has(at + 1)) return drawLine(line, at + 1, byLine.get(at + 1));
      const node = spare.get(line)?.pop() ?? drawLine(line, at + 1, []);
      if (!this.#drawn.has(line)) this.#drawn.set(line, []);
      this.#drawn.get(line).push(node);
      return node;
    };
    fill(this.#lines, this.text.split("\n").map(nodeOf));
  }

  /** @param {{line: number, column: number}} place */
  goTo({ line, column }) {
    const lines = this.text.split("\n").slice(0, line);
    const offset = lines.with(-1, [...lines.at(-1)].slice(0, column - 1).join("")).join("\n").length;
    this.#box.setSelectionRange(offset, offset);
    this.#box.focus();
    this.#lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** Keeps the indent. The command, unlike setting the value, can be undone. @param {KeyboardEvent} event */
  #breakLine(event) {
    const line = this.text.slice(0, this.#box.selectionStart).split("\n").at(-1);
    const indent = line.match(/^\s*/)[0] + (/[{([]\s*$/.test(line) ? "    " : "");
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }
}
