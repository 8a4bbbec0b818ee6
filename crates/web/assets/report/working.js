// A working: each step with its formula, over the steps that it rests on.

import { el, prose } from "./dom.js";

/** @typedef {{name: string, formulas: string[], value: string | null, source: string | null, doc: string,
 *   place: string | null, steps: WorkingLine[]}} WorkingLine */

/** Deeper steps start folded. */
const OPEN_LEVELS = 3;

/** @param {WorkingLine} line @returns {HTMLElement} */
function stepText({ name, formulas, value, source, doc, place }) {
  const equation = el(
    "span",
    { class: "equation" },
    el("span", { class: "name" }, name),
    formulas.map((formula) => ` = ${formula}`),
    value !== null && [" = ", el("strong", {}, value)],
  );
  const badge = source && el("span", { class: source === "assumed" ? "badge assumed" : "badge" }, source);
  const about = (doc || place) && el("span", { class: "about" }, prose(doc), " ", el("span", { class: "place" }, place));
  return el("span", { class: "step" }, equation, " ", badge, about);
}

/** @param {WorkingLine[]} lines @returns {HTMLElement} */
export function workingTree(lines, level = 0) {
  const item = (line) => {
    if (line.steps.length === 0) return el("li", { class: "leaf" }, stepText(line));
    const summary = el("summary", {}, stepText(line));
    return el("li", {}, el("details", { open: level < OPEN_LEVELS }, summary, workingTree(line.steps, level + 1)));
  };
  return el("ul", { class: "working" }, lines.map(item));
}
