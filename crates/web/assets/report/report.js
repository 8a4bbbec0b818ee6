// Draws the library's `Report`, for the workbench and for self-contained pages alike.

import { copyButton, el, prose, spoken } from "./dom.js";
import { barList, cellText, figureList, isNumeric, meter } from "./bars.js";
import { heatMap, optionGrid, sortableTable } from "./table.js";
import { histogram } from "./histogram.js";
import { curve } from "./curve.js";
import { workingTree } from "./working.js";

/** @typedef {import("./bars.js").Figure} Figure
 * @typedef {{title: string | null, kind: string, content: any}} Block
 * @typedef {{name: string, label: string, words: string, doc: string}} Setting
 * @typedef {{headline: Figure | null, method: string | null, blocks: Block[], notes: string[],
 *   assumptions: Setting[], inputs: Figure[]}} Report */

/** @type {Record<string, (content: any) => Node>} */
const DRAWERS = {
  text: (text) => el("p", {}, prose(text)),
  figures: (figures) => figureList(figures),
  bars: barList,
  histogram: ({ bars }) => histogram([{ name: "", bars }]),
  table: (table) => (isStrip(table) ? figureList(stripFigures(table), "strip") : sortableTable(table)),
  curve,
  heat_map: heatMap,
  grid: optionGrid,
  working: (lines) => workingTree(lines),
  code: codeBlock,
  log: logList,
  section: drawReport,
};

/** One row of numbers reads better without a table's lines.
 * @param {import("./table.js").Table} table @returns {boolean} */
export function isStrip({ rows }) {
  return rows.length === 1 && rows[0].every((cell) => cell.number !== null && !cell.detail);
}

/** @param {import("./table.js").Table} table @returns {Figure[]} */
function stripFigures({ columns, rows }) {
  return rows[0].map((cell, at) => ({ ...cell, label: columns[at] }));
}

/** @param {string} text @returns {HTMLElement} */
export function codeBlock(text) {
  return el(
    "div",
    { class: "code" },
    el("pre", {}, text),
    copyButton("Copy", () => text),
  );
}

/** @param {{kind: string, text: string, place?: string}[]} lines @returns {HTMLElement} */
export function logList(lines) {
  return el(
    "ol",
    { class: "log" },
    lines.map(({ kind, text, place }) => el("li", { class: kind, title: place }, text)),
  );
}

/** @param {string | null} title @param {...any} content @returns {HTMLElement} */
export function titled(title, ...content) {
  return el("section", { class: "block" }, title && el("h2", {}, title), content);
}

/** @param {Block} block @returns {HTMLElement} */
export function drawBlock({ title, kind, content }) {
  return titled(title, DRAWERS[kind](content));
}

/** @param {Figure} figure @returns {HTMLElement} */
export function headline(figure) {
  const gauge = figure.percent && isNumeric(figure) && figure.number <= 1 && meter(figure, [0, 1]);
  const kind = figure.text.length > 24 ? "headline long" : "headline";
  return el("div", { class: kind }, el("span", { class: "label" }, figure.label), cellText(figure), gauge);
}

/** @param {Setting[]} settings @returns {HTMLElement | false} */
export function assumptions(settings) {
  const item = ({ label, words, doc }) =>
    el("li", {}, el("strong", {}, `${spoken(label, doc)}: ${words}.`), " ", prose(doc));
  const count = settings.length === 1 ? "1 figure" : `${settings.length} figures`;
  const summary = el(
    "summary",
    {},
    el("span", { class: "badge assumed" }, "assumed"),
    ` ${count} that no source gives`,
  );
  return settings.length > 0 && el("details", { class: "assumptions" }, summary, el("ul", {}, settings.map(item)));
}

/** A note of several lines is a compiler's message. @param {string} note @returns {HTMLElement} */
export function drawNote(note) {
  return note.includes("\n") ? el("pre", {}, note) : el("p", { class: "note" }, prose(note));
}

/** A terminal wants such a chart after its table, next to the prompt; a page wants it first.
 * @param {Block} block @returns {boolean} */
function isChart({ kind }) {
  return kind === "curve" || kind === "heat_map";
}

/** All but its inputs, which a form or a page shows in its own way. @param {Report} report @returns {HTMLElement} */
export function drawReport(report) {
  const blocks = report.blocks.toSorted((a, b) => Number(isChart(b)) - Number(isChart(a)));
  // The method is small print under what it qualifies, which without a headline may be a list of figures.
  const leading = !report.headline && blocks[0]?.kind === "figures" ? blocks.splice(0, 1) : [];
  return el(
    "div",
    { class: "report" },
    report.headline ? headline(report.headline) : leading.map(drawBlock),
    report.method && el("p", { class: "method" }, report.method),
    blocks.map(drawBlock),
    report.notes.map(drawNote),
    assumptions(report.assumptions),
  );
}
