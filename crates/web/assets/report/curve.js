// A table as lines over its first column.

import { svg } from "./dom.js";
import { isNumeric } from "./bars.js";
import { sortableTable } from "./table.js";
import { errorBar, legend, plot, seriesClass, withViews } from "./plot.js";

/** @typedef {import("./table.js").Table} Table */

const MOST_DOTS = 40;

/** @param {Table} table @param {number[]} lines The columns to draw. @returns {HTMLElement} */
function lineChart({ columns, rows }, lines) {
  const numeric = rows.every((row) => isNumeric(row[0]));
  const points = rows.map((row, at) => ({ row, at: numeric ? Number(row[0].number) : at })).sort((a, b) => a.at - b.at);
  const across = {
    low: points[0].at,
    high: points[points.length - 1].at,
    label: columns[0],
    percent: rows[0][0].percent,
    whole: points.every(({ at }) => Number.isInteger(at)),
    names: numeric ? undefined : rows.map((row) => row[0].text),
  };
  const stops = points.map(({ row, at }) => {
    const readings = lines.filter((line) => row[line].text).map((line) => `${columns[line]}: ${row[line].text}`);
    return { at, text: [`${columns[0]} ${row[0].text}`, ...readings].join(" · ") };
  });
  const draw = (line, x, y) => {
    const known = points.filter(({ row }) => isNumeric(row[line]));
    const step = ({ row, at }, index) => {
      const joined = index > 0 && isNumeric(points[index - 1].row[line]);
      return isNumeric(row[line]) ? `${joined ? "L" : "M"}${x(at)},${y(row[line].number)}h0` : "";
    };
    return svg(
      "g",
      { class: seriesClass(line - 1) },
      svg("path", { class: "line", d: points.map(step).join("") }),
      known.length <= MOST_DOTS &&
        known.map(({ row, at }) => svg("circle", { cx: x(at), cy: y(row[line].number), r: 2.5 })),
      known.map(({ row, at }) => errorBar(x(at), row[line], y)),
    );
  };
  const up = heightAxis(rows.flatMap((row) => lines.map((line) => row[line])).filter(isNumeric));
  const label = `${lines.map((line) => columns[line]).join(", ")} by ${columns[0]}`;
  return plot({ across, up, stops, label, marks: (x, y) => lines.map((line) => draw(line, x, y)) });
}

/** It starts at 0 unless that would flatten the lines.
 * @param {(import("./bars.js").Cell & {number: number})[]} cells @returns {import("./plot.js").Axis} */
function heightAxis(cells) {
  const low = cells.reduce((least, cell) => Math.min(least, cell.number - (cell.error ?? 0)), Infinity);
  const high = cells.reduce((most, cell) => Math.max(most, cell.number + (cell.error ?? 0)), -Infinity);
  const slack = (high - low) * 0.06;
  const axis = { low: low >= 0 && low < high / 2 ? 0 : low - slack, high: high + slack, percent: cells[0].percent };
  if (!axis.percent || cells.some(({ number }) => number < 0 || number > 1)) return axis;
  // Chances have no room beyond 0 and 100%, and a flat line of them is best read against both.
  return low === high
    ? { ...axis, low: 0, high: 1 }
    : { ...axis, low: Math.max(0, axis.low), high: Math.min(1, axis.high) };
}

/** @param {Table} table @returns {HTMLElement} */
export function curve(table) {
  const lines = table.columns.map((_, line) => line).slice(1);
  const sample = (line) => table.rows.map((row) => row[line]).find(isNumeric);
  // Percentages and plain numbers cannot share an axis.
  const panels = [false, true].map((percent) =>
    lines.filter((line) => sample(line) && !!sample(line)?.percent === percent),
  );
  const views = {
    Chart: () => panels.filter((panel) => panel.length > 0).map((panel) => lineChart(table, panel)),
    Table: () => sortableTable(table),
  };
  return lines.some(sample) ? withViews("curve", views, legend(table.columns.slice(1))) : views.Table();
}
