// Values, and horizontal bars with their error bars.

import { el } from "./dom.js";

/** A value as the library lays it out.
 * @typedef {{text: string, number?: number | null, error?: number, percent?: boolean, tone?: string,
 *   detail?: string[], tooltip?: string, figure?: string}} Cell
 * @typedef {Cell & {label: string}} Figure */

/** @param {Cell} cell @returns {cell is Cell & {number: number}} */
export function isNumeric(cell) {
  return Number.isFinite(cell.number);
}

/** A cell's text, with its error set back. @param {Cell} cell @returns {HTMLElement} */
export function cellText(cell) {
  const [figure, margin] = isNumeric(cell) ? cell.text.split(" ±") : [cell.text];
  const kinds = ["value", isNumeric(cell) && cell.text.length < 30 && "figure", cell.tone].filter(Boolean);
  const attributes = { class: kinds.join(" "), "data-figure": cell.figure };
  return el("span", attributes, figure, margin && el("span", { class: "margin" }, ` ±${margin}`));
}

/** The stretch that holds 0 and every cell with its error. @param {Cell[]} cells @returns {[number, number]} */
export function reach(cells) {
  const ends = cells.filter(isNumeric).flatMap(({ number, error }) => [number - (error ?? 0), number + (error ?? 0)]);
  return [Math.min(0, ...ends), Math.max(Number.MIN_VALUE, ...ends)];
}

/** A bar from 0 to the number, with a whisker of one standard error each way.
 * @param {Cell} cell @param {[number, number]} range @returns {HTMLElement} */
export function meter(cell, [low, high]) {
  const share = (number) => 100 * Math.min(1, Math.max(0, (number - low) / (high - low)));
  const stretch = (kind, from, to) =>
    el("span", { class: kind, style: { left: `${share(from)}%`, width: `${share(to) - share(from)}%` } });
  const { error = 0 } = cell;
  const marks = isNumeric(cell) && [
    stretch("level", Math.min(0, cell.number), Math.max(0, cell.number)),
    error > 0 && stretch("whisker", cell.number - error, cell.number + error),
  ];
  return el("span", { class: `meter ${cell.tone ?? ""}`, "aria-hidden": "true" }, marks);
}

/** @param {Figure[]} figures @returns {HTMLElement} */
export function barList(figures) {
  const range = reach(figures);
  const row = (figure) =>
    el("div", {}, el("dt", {}, figure.label), el("dd", {}, meter(figure, range), cellText(figure)));
  return el("dl", { class: "bars" }, figures.map(row));
}

/** @param {Figure[]} figures @param {string} layout `figures` for a list, `strip` for a row. @returns {HTMLElement} */
export function figureList(figures, layout = "figures") {
  const row = (figure) =>
    el("div", { class: figure.text.length > 28 && "long" }, el("dt", {}, figure.label), el("dd", {}, cellText(figure)));
  return el("dl", { class: layout }, figures.map(row));
}
