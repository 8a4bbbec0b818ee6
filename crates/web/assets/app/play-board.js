// The state of a fight: its bars, and its badges and other values.

import { figureList, meter } from "../report/bars.js";
import { el } from "../report/dom.js";

/** @typedef {import("../report/bars.js").Cell} Cell @typedef {import("../report/bars.js").Figure} Figure
 * @typedef {{name: string, value: Cell, max: Cell}} Gauge
 * @typedef {{name: string, gauges: Gauge[], badges: string[], facts: Figure[], details: Figure[]}} Group */

/** @param {Group[]} board @returns {Group[]} */
function playerFirst(board) {
  return board.toSorted((a, b) => Number(b.name === "You") - Number(a.name === "You"));
}

/** @param {Gauge} gauge @returns {HTMLElement} */
function drawGauge({ name, value, max }) {
  const full = max.number || 1;
  return el(
    "div",
    { class: "gauge" },
    el("span", {}, name),
    el("span", { class: "value" }, value.text, el("span", { class: max.text.length > 6 && "long" }, ` / ${max.text}`)),
    meter({ ...value, tone: (value.number ?? 0) < full / 4 ? "low" : undefined }, [0, full]),
  );
}

/** Their height never changes, so the options below them stay in place.
 * @param {Group[]} board @returns {HTMLElement[]} */
export function drawBars(board) {
  const card = ({ name, gauges }) =>
    el("section", { class: "card" }, name && el("h2", {}, name), gauges.filter(({ max }) => max.number).map(drawGauge));
  return playerFirst(board)
    .filter(({ gauges }) => gauges.length > 0)
    .map(card);
}

/** @param {Group[]} board @returns {any} */
export function drawStatus(board) {
  // Two variables may both be "You".
  const line = ([name, groups]) =>
    el(
      "section",
      {},
      el("h3", {}, name || "The fight"),
      groups.flatMap(({ badges }) => badges).map((badge) => el("span", { class: "badge" }, badge)),
      groups.map(({ facts }) => figureList(facts, "strip")),
    );
  const lively = playerFirst(board).filter(({ badges, facts }) => badges.length + facts.length > 0);
  const rest = ({ name, details }) => details.length > 0 && [el("h3", {}, name), figureList(details)];
  return [
    [...Map.groupBy(lively, ({ name }) => name)].map(line),
    board.some(rest) && el("details", {}, el("summary", { class: "note" }, "What has not changed"), board.map(rest)),
  ];
}
