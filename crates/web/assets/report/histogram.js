// Distributions: the chance of each value, the chance of at least that value, and both as a table.

import { svg } from "./dom.js";
import { sortableTable } from "./table.js";
import { errorBar, legend, plot, seriesClass, withViews } from "./plot.js";

/** @typedef {import("./bars.js").Cell & {number: number}} Chance
 * @typedef {{label: string, low: number, high: number, p: Chance, at_least: Chance}} Bar
 * @typedef {Bar & {from: number, to: number, middle: number}} Placed
 * @typedef {{name: string, index: number, bars: Placed[]}} Series */

/** Gives each bar its stretch of the axis. A folded tail is drawn as wide as its neighbour.
 * @param {Bar[]} bars @returns {Placed[]} */
function placed(bars) {
  const grain = Math.min(...bars.slice(1).map((bar, at) => bar.low - bars[at].high));
  const half = grain > 0 && Number.isFinite(grain) ? grain / 2 : 0.5;
  const length = (bar) => (bar ? bar.high - bar.low : 0);
  return bars.map((bar, at) => {
    const low = bar.label.startsWith("≤") ? bar.high - length(bars[at + 1]) : bar.low;
    const high = bar.label.startsWith("≥") ? bar.low + length(bars[at - 1]) : bar.high;
    return { ...bar, from: low - half, to: high + half, middle: (low + high) / 2 };
  });
}

/** @param {Series[]} all @returns {import("./plot.js").Axis} */
function valueAxis(all) {
  const bars = all.flatMap((series) => series.bars);
  return {
    low: Math.min(...bars.map((bar) => bar.from)),
    high: Math.max(...bars.map((bar) => bar.to)),
    whole: bars.every((bar) => Number.isInteger(bar.low)),
    percent: bars.some((bar) => bar.label.endsWith("%")),
  };
}

/** @param {Series[]} shown @returns {import("./plot.js").Stop[]} */
function barStops(shown) {
  const texts = new Map();
  for (const { name, bars } of shown) {
    for (const { middle, label, p, at_least } of bars) {
      const text = `${name && `${name} · `}${label}: ${p.text}, this or more ${at_least.text}`;
      texts.set(middle, [...(texts.get(middle) ?? []), text]);
    }
  }
  return [...texts].map(([at, lines]) => ({ at, text: lines.join("  |  ") })).sort((a, b) => a.at - b.at);
}

/** @param {Series[]} shown
 * @param {import("./plot.js").Axis} across @param {"p" | "at_least"} view @returns {HTMLElement} */
function barChart(shown, across, view) {
  const tops = shown.flatMap(({ bars }) => bars.map((bar) => bar[view].number + (bar[view].error ?? 0)));
  const up = { low: 0, high: view === "p" ? Math.min(1, Math.max(...tops) * 1.08) : 1, percent: true };
  const column = (bar, x, y) => {
    const room = x(bar.to) - x(bar.from);
    const width = Math.min(64, Math.max(1.5, room * (room > 12 ? 0.86 : 1) - (room > 3 ? 1 : 0)));
    const top = Math.min(y(bar[view].number), y(0) - 1);
    return [
      svg("rect", { x: x(bar.middle) - width / 2, y: top, width, height: y(0) - top }),
      errorBar(x(bar.middle), bar[view], y),
    ];
  };
  const steps = (bars, x, y) => {
    const path = bars.map((bar) => `V${y(bar.at_least.number)}H${x(bar.to)}`).join("");
    const errors = bars.map((bar) => errorBar(x(bar.middle), bar.at_least, y));
    return [
      svg("path", { class: "line", d: `M${x(across.low)},${y(bars[0].at_least.number)}${path}V${y(0)}` }),
      errors,
    ];
  };
  const overlaid = shown.length > 1;
  const marks = (x, y) =>
    shown.map(({ index, bars }) => {
      const shapes = overlaid && view === "at_least" ? steps(bars, x, y) : bars.map((bar) => column(bar, x, y));
      return svg("g", { class: `${seriesClass(index)}${overlaid ? " overlaid" : ""}` }, shapes);
    });
  const label = view === "p" ? "The chance of each value" : "The chance of at least each value";
  return plot({ across, up, stops: barStops(shown), label, marks });
}

/** @param {Series} series @returns {HTMLElement} */
function barTable({ name, bars }) {
  const rows = bars.map((bar) => [{ text: bar.label, number: bar.low }, bar.p, bar.at_least]);
  return sortableTable({ columns: [`${name} value`.trim(), "chance", "at least"], rows });
}

/** One distribution, or several on one axis.
 * @param {{name: string, bars: Bar[]}[]} distributions @returns {HTMLElement} */
export function histogram(distributions) {
  const all = distributions.map(({ name, bars }, index) => ({ name, index, bars: placed(bars) }));
  const across = valueAxis(all);
  // Heights can only be compared where the bars are equally wide.
  const widths = all.map(({ bars }) => Math.max(...bars.map((bar) => bar.to - bar.from)));
  const panels = widths.every((width) => Math.abs(width / widths[0] - 1) < 0.02)
    ? [all]
    : all.map((series) => [series]);
  const views = {
    Exactly: () => panels.map((shown) => barChart(shown, across, "p")),
    "At least": () => barChart(all, across, "at_least"),
    Table: () => all.map(barTable),
  };
  return withViews("histogram", views, legend(all.map((series) => series.name)));
}
