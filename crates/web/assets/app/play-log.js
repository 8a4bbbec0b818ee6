// The log of a fight, move by move, with the player's lines apart from the other side's.

import { el, fill } from "../report/dom.js";

/** @typedef {import("./play-arena.js").Line} Line @typedef {import("./play-arena.js").Step} Step */

/** Earlier steps are drawn on request, since a fight may have thousands. */
const RECENT_STEPS = 40;

/** @param {Line} line @returns {HTMLElement} */
function drawLine({ kind, text, place, yours }) {
  const kinds = [kind, yours && "yours", text.startsWith(" ") && "under"].filter(Boolean);
  return el("li", { class: kinds.join(" "), title: place }, text);
}

/** The opening lines have no step. @param {Step | undefined} step @param {Line[]} lines @returns {HTMLElement} */
function drawPassage(step, lines) {
  const remark = step?.forced && el("span", { class: "note" }, " (no other choice)");
  return el(
    "section",
    {},
    step && el("h3", {}, step.number && `${step.number}. `, step.text, remark),
    el("ol", { class: "log" }, lines.map(drawLine)),
    step && el("p", { class: "note changes" }, step.changes.join(" · ")),
  );
}

export class FightLog {
  #showsRolls;
  #showsAll = false;
  /** @type {{log: Line[], steps: Step[]}} */
  #turn = { log: [], steps: [] };

  node = el("div", { class: "card story", tabindex: 0, role: "log", "aria-label": "Log" });

  /** @param {() => boolean} showsRolls */
  constructor(showsRolls) {
    this.#showsRolls = showsRolls;
  }

  /** @param {{log: Line[], steps: Step[]}} turn */
  draw(turn = this.#turn) {
    this.#turn = turn;
    /** @type {{step?: Step, lines: Line[]}[]} */
    const passages = [{ lines: [] }];
    for (const line of turn.log) {
      if (line.step !== undefined) passages.push({ step: turn.steps[line.step], lines: [] });
      else if (line.kind !== "roll" || this.#showsRolls()) passages[passages.length - 1].lines.push(line);
    }
    const told = passages.filter(({ step, lines }) => step || lines.length > 0);
    const shown = this.#showsAll ? told : told.slice(-RECENT_STEPS);
    const onclick = () => {
      this.#showsAll = true;
      this.draw();
    };
    fill(
      this.node,
      shown.length < told.length && el("button", { type: "button", class: "quiet", onclick }, "Show the earlier moves"),
      shown.map(({ step, lines }) => drawPassage(step, lines)),
      told.length === 0 && el("p", { class: "note" }, "Nothing has happened yet."),
    );
    requestAnimationFrame(() => (this.node.scrollTop = this.node.scrollHeight));
  }
}
