// Tables that sort and filter, heat maps, and grids of options.

import { el, fill } from "./dom.js";
import { cellText, isNumeric, meter, reach } from "./bars.js";

/** @typedef {import("./bars.js").Cell} Cell @typedef {{columns: string[], rows: Cell[][]}} Table */

const ROWS_WITHOUT_FILTER = 30;
/** A table that needs more characters across than this is drawn row by row on a narrow screen. */
const NARROW_WIDTH = 36;
const LONG_TEXT = 28;
const collator = new Intl.Collator("en", { numeric: true });

/** Numbers before texts, and empty cells last, whichever way it runs.
 * @param {Cell} a @param {Cell} b @param {number} sign */
function order(a, b, sign) {
  const rank = (cell) => (isNumeric(cell) ? 0 : cell.text ? 1 : 2);
  const gap = isNumeric(a) && isNumeric(b) ? a.number - b.number : collator.compare(a.text, b.text);
  return rank(a) - rank(b) || sign * gap;
}

/** @param {Cell[]} cells @returns {{numeric: boolean, range: [number, number] | false}} */
function columnFacts(cells) {
  const numbers = cells.filter(isNumeric);
  const sampled = numbers.length > 1 && numbers.some((cell) => cell.error);
  // Bars would mislead where the rows are in different units.
  const alike = numbers.every((cell) => cell.percent === numbers[0].percent);
  return {
    numeric: 2 * numbers.length > cells.filter((cell) => cell.text).length,
    range: sampled && alike && reach(cells),
  };
}

/** About how many characters a table needs across, if its headings and its texts wrap.
 * @param {Table} table @returns {number} */
function widthOf({ columns, rows }) {
  const longestWord = (text) => Math.max(...text.split(" ").map((word) => word.length));
  const need = (cell) => (isNumeric(cell) ? cell.text.length : Math.max(longestWord(cell.text), cell.text.length / 2));
  const width = (name, column) => rows.reduce((most, row) => Math.max(most, need(row[column])), longestWord(name));
  return columns.map(width).reduce((sum, next) => sum + next + 1, 0);
}

/** @param {Table} table @param {(cell: Cell, column: number) => Record<string, any>} [shade] @returns {HTMLElement} */
export function sortableTable({ columns, rows }, shade) {
  const facts = columns.map((_, column) => columnFacts(rows.map((row) => row[column])));
  const classOf = ({ text }, column) =>
    facts[column].numeric ? "number" : text.length > LONG_TEXT ? "sentence" : text.length > 12 && "phrase";
  const cellNode = (cell, column) =>
    el(
      "td",
      { class: classOf(cell, column), "data-column": columns[column], ...shade?.(cell, column) },
      cellText(cell),
      !shade && facts[column].range && isNumeric(cell) && meter(cell, facts[column].range),
      cell.detail?.map((line) => el("div", { class: "detail" }, line)),
      cell.tooltip && el("div", { class: "detail" }, cell.tooltip),
    );
  const lines = rows.map((cells) => ({ cells, node: el("tr", {}, cells.map(cellNode)) }));
  const body = el(
    "tbody",
    {},
    lines.map((line) => line.node),
  );
  const sort = (column) => {
    const was = headings[column].getAttribute("aria-sort");
    const descending = was ? was === "ascending" : facts[column].numeric;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
    lines.sort((a, b) => order(a.cells[column], b.cells[column], descending ? -1 : 1));
    fill(
      body,
      lines.map((line) => line.node),
    );
  };
  const headings = columns.map((name, column) => {
    const button = el("button", { type: "button", title: "Sort", onclick: () => sort(column) }, name);
    return el("th", { scope: "col", class: facts[column].numeric && "number" }, button);
  });
  const table = el("table", { class: shade && "heat" }, el("thead", {}, el("tr", {}, headings)), body);
  const filter = !shade && rows.length > ROWS_WITHOUT_FILTER && rowFilter(lines.map((line) => line.node));
  const isWide = !shade && widthOf({ columns, rows }) > NARROW_WIDTH;
  return el("div", { class: isWide ? "table wide" : "table" }, filter, el("div", { class: "scroll" }, table));
}

/** @param {HTMLElement[]} rows @returns {HTMLElement} */
function rowFilter(rows) {
  const oninput = ({ target }) =>
    rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(target.value.toLowerCase())));
  const label = `Filter ${rows.length} rows`;
  return el("input", { type: "search", class: "filter", placeholder: label, "aria-label": label, oninput });
}

/** @param {Table} table @returns {HTMLElement} */
export function heatMap(table) {
  const cells = table.rows
    .flatMap((row) => row.slice(1))
    .filter(isNumeric)
    .sort((a, b) => a.number - b.number);
  const [least, most] = [cells[0], cells[cells.length - 1]];
  const shade = (cell, column) => {
    if (column === 0 || !isNumeric(cell)) return {};
    const heat = (cell.number - least.number) / (most.number - least.number || 1);
    return { class: "shaded", style: { "--heat": heat } };
  };
  const key = least && el("p", { class: "heat-key" }, least.text, el("span"), most.text);
  return el("div", {}, sortableTable(table, shade), key);
}

const OPTION_COLOURS = 6;

/** A play by one or two variables, with a colour for each option. @param {Table} table @returns {HTMLElement} */
export function optionGrid({ columns, rows }) {
  const options = [...new Set(rows.flatMap((row) => row.slice(1).map(({ text }) => text)))].filter(Boolean).sort();
  const colour = (text) => text && `option series-${options.indexOf(text) % OPTION_COLOURS}`;
  /** @param {Table["rows"][number]} row */
  const line = ([first, ...cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, first.text),
      cells.map(({ text }) => el("td", { class: colour(text) }, text)),
    );
  const head = el(
    "tr",
    {},
    columns.map((name) => el("th", { scope: "col" }, name)),
  );
  const table = el("table", { class: "heat options-grid" }, el("thead", {}, head), el("tbody", {}, rows.map(line)));
  return el("div", { class: "scroll" }, table);
}
