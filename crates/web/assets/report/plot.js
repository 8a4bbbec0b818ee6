// What charts share: axes, a legend, and a cursor that follows the pointer or the arrow keys.

import { el, fill, segments, svg } from "./dom.js";

/** `names` makes an axis of names, at 0, 1, 2 and so on.
 * @typedef {{low: number, high: number, percent?: boolean, whole?: boolean, names?: string[], label?: string}} Axis
 * @typedef {(value: number) => number} Scale
 * @typedef {{at: number, text: string}} Stop */

const PLOT_HEIGHT = 230;
const LETTER_WIDTH = 6.6;
const SERIES_COLOURS = 6;
/** The view last chosen for each kind of chart, which a new answer keeps. */
const chosenViews = new Map();

/** @param {number} index @returns {string} */
export function seriesClass(index) {
  return `series-${index % SERIES_COLOURS}`;
}

/** About `count` round values on an axis. @param {Axis} axis @param {number} count @returns {Stop[]} */
function ticks({ low, high, percent, whole, names }, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole || names ? 1 : 0, power * ([1, 2, 5].find((size) => size * power >= rough) ?? 10));
  const first = Math.ceil(low / step - 1e-9);
  const values = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, at) => (first + at) * step + 0);
  const notation = step < 1e-6 || step > 1e14 ? "scientific" : step >= 1e4 ? "compact" : "standard";
  const format = new Intl.NumberFormat("en", {
    style: percent ? "percent" : "decimal",
    maximumSignificantDigits: 12,
    notation,
  });
  return values.map((at) => ({ at, text: names ? (names[at] ?? "") : format.format(at) }));
}

/** @param {Axis} axis @returns {Axis} */
function widened(axis) {
  const slack = axis.high > axis.low ? 0 : Math.abs(axis.low) / 100 || 1;
  return { ...axis, low: axis.low - slack, high: axis.high + slack };
}

/** @param {Stop[]} marks @returns {number} */
function widest(marks) {
  return LETTER_WIDTH * Math.max(1, ...marks.map((mark) => mark.text.length));
}

/** @param {Axis} across @param {Axis} up @param {number} width @returns {{x: Scale, y: Scale, nodes: any[]}} */
function axes(across, up, width) {
  const levels = ticks(up, 5);
  const [left, right, top, bottom] = [widest(levels) + 12, width - 16, 10, PLOT_HEIGHT - (across.label ? 40 : 24)];
  const x = (value) => left + ((value - across.low) / (across.high - across.low)) * (right - left);
  const y = (value) => bottom - ((value - up.low) / (up.high - up.low)) * (bottom - top);
  const columns = ticks(across, Math.max(2, (right - left) / (widest(ticks(across, 10)) + 24)));
  const nodes = [
    levels.map(({ at }) => svg("line", { class: "grid", x1: left, x2: right, y1: y(at), y2: y(at) })),
    levels.map(({ at, text }) => svg("text", { x: left - 8, y: y(at) + 4, "text-anchor": "end" }, text)),
    columns.map(({ at, text }) => svg("text", { x: x(at), y: bottom + 17, "text-anchor": "middle" }, text)),
    across.label && svg("text", { x: (left + right) / 2, y: bottom + 35, "text-anchor": "middle" }, across.label),
  ];
  return { x, y, nodes };
}

/** A chart that redraws itself at its width. `stops`, in order, are where the cursor can rest and what it reads there.
 * @param {{across: Axis, up: Axis, stops: Stop[], label: string, marks: (x: Scale, y: Scale) => any}} chart
 * @returns {HTMLElement} */
export function plot({ across, up, stops, label, marks }) {
  const canvas = svg("svg", { height: PLOT_HEIGHT, role: "img", "aria-label": label, tabindex: 0 });
  const cursor = svg("line", {
    class: "cursor",
    y1: 6,
    y2: PLOT_HEIGHT - (across.label ? 40 : 24),
    visibility: "hidden",
  });
  const readout = el(
    "p",
    { class: "readout", "aria-live": "polite" },
    "Point at the chart, or use the arrow keys, to read it.",
  );
  /** @type {Scale} */
  let scale = Number;
  let current = -1;
  const rest = (index) => {
    current = Math.max(0, Math.min(stops.length - 1, index));
    cursor.setAttribute("transform", `translate(${scale(stops[current].at)})`);
    cursor.setAttribute("visibility", "visible");
    fill(readout, el("strong", {}, stops[current].text));
  };
  const point = (event) => {
    const distances = stops.map(({ at }) => Math.abs(scale(at) + canvas.getBoundingClientRect().left - event.clientX));
    rest(distances.indexOf(Math.min(...distances)));
  };
  canvas.onpointermove = canvas.onpointerdown = point;
  canvas.onkeydown = (event) => {
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: stops.length }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    rest(index);
  };
  const node = el("div", { class: "plot" }, canvas, readout);
  new ResizeObserver(() => {
    if (node.clientWidth === 0) return;
    const { x, y, nodes } = axes(widened(across), widened(up), node.clientWidth);
    scale = x;
    fill(canvas, nodes, marks(x, y), cursor);
  }).observe(node);
  return node;
}

/** One standard error each way, if the cell has one that is large enough to see.
 * @param {number} at @param {import("./bars.js").Cell} cell @param {Scale} y @returns {SVGElement | false} */
export function errorBar(at, { number, error = 0 }, y) {
  const [from, to] = [y(Number(number) - error), y(Number(number) + error)];
  return from - to > 2 && svg("path", { class: "error-bar", d: `M${at - 2},${from}h4h-2V${to}h-2h4` });
}

/** @param {string[]} names @returns {HTMLElement | false} */
export function legend(names) {
  const entry = (name, index) => el("li", { class: seriesClass(index) }, name);
  return names.some(Boolean) && el("ul", { class: "legend" }, names.map(entry));
}

/** A chart with buttons that switch between its views.
 * @param {string} kind @param {Record<string, () => any>} views @param {any} key @returns {HTMLElement} */
export function withViews(kind, views, key) {
  const body = el("div");
  const show = (name) => {
    chosenViews.set(kind, name);
    fill(body, views[name]());
  };
  const first = chosenViews.get(kind) ?? Object.keys(views)[0];
  show(first);
  return el(
    "figure",
    { class: kind },
    el("div", { class: "chart-bar" }, segments(Object.keys(views), first, show), key),
    body,
  );
}
