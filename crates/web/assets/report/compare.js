// Two reports side by side: figures in one table, distributions and curves on one axis, and the rest in two columns.

import { el, spoken } from "./dom.js";
import { isNumeric } from "./bars.js";
import { curve } from "./curve.js";
import { histogram } from "./histogram.js";
import { seriesClass } from "./plot.js";
import { assumptions, drawBlock, drawNote, headline, isStrip, titled } from "./report.js";
import { sortableTable } from "./table.js";

/** @typedef {import("./report.js").Report} Report @typedef {import("./report.js").Block} Block
 * @typedef {import("./bars.js").Figure} Figure @typedef {import("./bars.js").Cell} Cell */

const BLANK = { text: "", number: null };

/** Pairs the items that have the same key, the first with the first. One without a partner is paired with undefined.
 * @template T @param {T[][]} lists @param {(item: T) => string} keyOf @returns {[any, any][]} */
function paired(lists, keyOf) {
  const pairs = new Map();
  lists.forEach((list, side) => {
    const seen = new Map();
    for (const item of list) {
      const repeat = seen.get(keyOf(item)) ?? 0;
      seen.set(keyOf(item), repeat + 1);
      const key = `${repeat} ${keyOf(item)}`;
      pairs.set(key, (pairs.get(key) ?? [undefined, undefined]).with(side, item));
    }
  });
  return [...pairs.values()];
}

/** In points for percentages, and otherwise as a share of the first. @param {Cell} a @param {Cell} b @returns {Cell} */
function change(a, b) {
  if (!isNumeric(a) || !isNumeric(b) || a.number === b.number || (a.number === 0 && !a.percent)) return BLANK;
  const gap = b.number - a.number;
  // However the two samples are correlated, the error of their difference is at most the sum of their errors.
  const error = (a.error ?? 0) + (b.error ?? 0);
  if (Math.abs(gap) < 2 * error) return { ...BLANK, text: "within the error" };
  const number = (100 * gap) / (a.percent ? 1 : Math.abs(a.number));
  const digits = number.toLocaleString("en", { maximumSignificantDigits: error > 0 ? 2 : 3, signDisplay: "always" });
  return { text: `${digits}${a.percent ? " points" : "%"}`, number };
}

/** @param {Figure[][]} lists @param {string[]} names @returns {HTMLElement} */
function figureTable(lists, names) {
  const plain = (figure) => (figure ? { ...figure, error: undefined } : BLANK);
  const row = ([a, b]) => [{ text: (a ?? b).label }, plain(a), plain(b), change(a ?? BLANK, b ?? BLANK)];
  return el(
    "div",
    { class: "versus" },
    sortableTable({ columns: ["Figure", ...names, "Change"], rows: paired(lists, ({ label }) => label).map(row) }),
  );
}

/** @param {import("./table.js").Table[]} tables @param {string[]} names @returns {HTMLElement} */
function mergedCurve(tables, names) {
  const lines = tables.map(({ columns }) => columns.slice(1));
  const columns = lines.flatMap((own, side) => own.map((name) => `${name} (${names[side]})`));
  const row = (pair) => [
    (pair[0] ?? pair[1])[0],
    ...pair.flatMap((cells, side) => cells?.slice(1) ?? lines[side].map(() => BLANK)),
  ];
  return curve({
    columns: [tables[0].columns[0], ...columns],
    rows: paired(
      tables.map(({ rows }) => rows),
      ([x]) => x.text,
    ).map(row),
  });
}

/** @param {any[]} contents @param {string[]} names @returns {HTMLElement} */
function columns(contents, names) {
  const side = (content, at) =>
    el(
      "div",
      {},
      el("span", { class: `side ${seriesClass(at)}` }, names[at]),
      content ?? el("p", { class: "note" }, "None."),
    );
  return el("div", { class: "sides" }, contents.map(side));
}

/** @param {Block[]} pair @param {string[]} names @returns {HTMLElement} */
function compareBlocks(pair, names) {
  const { title, kind } = pair[0] ?? pair[1];
  const contents = pair.map((block) => block?.content);
  const alone = (block) => block && drawBlock({ ...block, title: null });
  if (!pair.every(Boolean)) return titled(title, columns(pair.map(alone), names));
  if (kind === "section") return titled(title, compareReports(contents, names));
  if (kind === "figures") return titled(title, figureTable(contents, names));
  if (kind === "histogram")
    return titled(title, histogram(contents.map(({ bars }, at) => ({ name: names[at], bars }))));
  if (kind === "curve") return titled(title, mergedCurve(contents, names));
  if (kind === "table" && contents.every(isStrip) && contents[0].columns.join() === contents[1].columns.join()) {
    const rows = contents.map((table, side) => [{ text: names[side] }, ...table.rows[0]]);
    return titled(title, sortableTable({ columns: ["Which", ...contents[0].columns], rows }));
  }
  if (kind === "text" && contents[0] === contents[1]) return drawBlock(pair[0]);
  return titled(title, columns(pair.map(alone), names));
}

/** @param {Report[]} reports @param {string[]} names @param {any} [first] @returns {HTMLElement} */
function compareReports(reports, names, first) {
  const remarks = (listOf, draw) =>
    paired(reports.map(listOf), String).map(([a, b]) => draw(a && b ? a : `${names[a ? 0 : 1]}: ${a ?? b}`));
  const settings = paired(
    reports.map((report) => report.assumptions),
    ({ name }) => name,
  ).map(([a, b]) => a ?? b);
  return el(
    "div",
    { class: "report" },
    first,
    reports.some((report) => report.headline) &&
      columns(
        reports.map((report) => (report.headline ? headline(report.headline) : null)),
        names,
      ),
    remarks(
      ({ method }) => (method ? [method] : []),
      (text) => el("p", { class: "note" }, text),
    ),
    paired(
      reports.map((report) => report.blocks),
      ({ title, kind }) => `${kind} ${title}`,
    ).map((pair) => compareBlocks(pair, names)),
    remarks((report) => report.notes, drawNote),
    assumptions(settings),
  );
}

/** @param {Report[]} reports Two of them. @param {string[]} names @returns {HTMLElement} */
export function drawComparison(reports, names) {
  const differing = paired(
    reports.map((report) => report.inputs),
    ({ label }) => label,
  ).filter(([a, b]) => a?.text !== b?.text);
  const difference = ([a, b]) =>
    el("span", { class: "badge" }, `${spoken((a ?? b).label)}: ${a?.text ?? "none"} → ${b?.text ?? "none"}`);
  const summary =
    differing.length > 0
      ? differing.map(difference)
      : el("p", { class: "note" }, "The two are the same so far. Change an input of either.");
  return compareReports(reports, names, reports[0].inputs.length > 0 && el("div", { class: "badges" }, summary));
}
