// A fight played by clicking. The address holds the seed, the choices and the edits, and the library replays them.

import { copyButton, el, fill, prose, spoken } from "../report/dom.js";
import { assumptions, drawBlock, drawReport } from "../report/report.js";
import { linkTo } from "./link.js";
import { Panel, drawDiagnostic } from "./panel.js";
import { drawBars, drawStatus } from "./play-board.js";
import { PositionForm } from "./play-edit.js";
import { FightLog } from "./play-log.js";
import { Options } from "./play-options.js";
import { offerUndo, withdrawUndo } from "./undo.js";

/** The JSON of `play`, as far as the page reads it.
 * @typedef {{choices: number[], edits: {after: number, set: string}[]}} Position
 * @typedef {{number: number | null, text: string, forced: boolean, changes: string[]}} Step
 * @typedef {{kind: string, text: string, place?: string, yours?: boolean, step?: number}} Line
 * @typedef {Position & {steps: Step[], log: Line[], board: import("./play-board.js").Group[], options: any[],
 *   menu: import("./play-options.js").Item[], variables: import("./play-edit.js").Variable[], advised: number | null,
 *   prompt_label: string | null, won: boolean | null, error?: {diagnostics: import("./api.js").Diagnostic[]}}} Turn */

const HELP_FROM_COACH = { move: "One move", event: "Until something happens", end: "To the end" };

/** The address has a line for each edit: the number of choices before it, a space, and its text.
 * @param {import("./link.js").Link} link @returns {Position} */
function positionIn(link) {
  const edit = (line) => ({ after: parseInt(line), set: line.slice(line.indexOf(" ") + 1) });
  const parts = (name, separator) => link.get(name)?.split(separator).filter(Boolean) ?? [];
  return { choices: parts("choices", ".").map(Number), edits: parts("edits", "\n").map(edit) };
}

/** @param {Position} position @returns {Record<string, string | undefined>} */
function inputsOf({ choices, edits }) {
  const lines = edits.map(({ after, set }) => `${after} ${set}`);
  return { choices: choices.join(".") || undefined, edits: lines.join("\n") || undefined };
}

/** The position before the player's last step, and the forced moves that followed it.
 * @param {Turn} turn @returns {Position | undefined} */
function stepBack({ steps, choices, edits }) {
  const kept = steps.findLastIndex(({ forced }) => !forced);
  const made = steps.slice(0, kept).filter(({ number }) => number).length;
  return kept < 0 ? undefined : { choices: choices.slice(0, made), edits: edits.slice(0, kept - made) };
}

export class Arena {
  #link;
  #turns;
  #worths;
  #review;
  #log;
  #options = new Options((position) => this.#advance({ choices: [...(this.#turn?.choices ?? []), position] }));
  #form = new PositionForm((set) => this.#edit(set));
  #bars = el("div", { class: "bars-row" });
  #status = el("div", { class: "card status", tabindex: 0, role: "group", "aria-label": "State" });
  #undo = el("button", { type: "button", "aria-keyshortcuts": "u", onclick: () => this.#takeBack() }, "Undo");
  #coach = el("div", { class: "actions coach", role: "group" });
  /** @type {Turn | undefined} */
  #turn;
  /** The positions that the player has left, so that one undo takes back all that the coach played.
   * @type {Position[]} */
  #left = [];
  /** The links of the fight on show, and of the last one that was given up.
   * @type {{shown?: string, former?: string}} */
  #fights = {};

  /** Shows faults at the set-up's fields. @type {Panel["placeFaults"]} */
  placeFaults = (faults) => faults;

  /** @param {import("./main.js").Visit} visit @param {HTMLElement} setup @param {() => void} newFight */
  constructor({ link, signal }, setup, newFight) {
    this.#link = link;
    [this.#turns, this.#worths, this.#review] = [new Panel(signal), new Panel(signal), new Panel(signal)];
    [this.#worths, this.#review].forEach(({ node }) => node.classList.add("may-learn"));
    this.#turns.placeFaults = (faults) => this.placeFaults(faults);
    this.#log = new FightLog(() => !!link.get("rolls"));
    const again = el("button", { type: "button", onclick: newFight }, "New fight");
    const views = el(
      "div",
      { class: "actions views" },
      this.#toggle("worths", "Show each option's worth", () => this.#showWorths()),
      this.#toggle("help", "Describe the options", () => this.#options.describe(!!link.get("help"))),
      this.#toggle("rolls", "Show rolls", () => this.#log.draw()),
      copyButton("Copy link", () => link.address),
    );
    this.#options.describe(!!link.get("help"));
    const moves = el(
      "div",
      { class: "card stack moves" },
      el("div", { class: "actions" }, this.#undo, again, this.#coach),
      [this.#turns, this.#options, this.#worths, this.#review].map(({ node }) => node),
      views,
    );
    this.node = el(
      "div",
      { class: "arena" },
      el("div", { class: "stack" }, this.#bars, moves, this.#form.node, setup),
      el("div", { class: "stack side-notes" }, this.#status, this.#log.node),
    );
    addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  /** Shows the position in the address. @param {{typing?: boolean}} [options] */
  show(options) {
    this.#go(positionIn(this.#link), options);
  }

  /** Other rules or other luck make the choices so far meaningless. @param {string} news */
  restart(news) {
    if (this.#turn && stepBack(this.#turn)) {
      this.#fights.former = this.#fights.shown;
      offerUndo(news, () => this.#resumeFormer());
    }
    [this.#turn, this.#left] = [undefined, []];
    this.#status.style.removeProperty("--room");
    this.#undo.disabled = !this.#fights.former;
    this.#link.set({ choices: undefined, edits: undefined });
    this.show({ typing: true });
  }

  get #request() {
    const link = this.#link;
    const texts = Object.fromEntries(["expr", "strategy", "opponent", "side", "seed"].map((it) => [it, link.get(it)]));
    return { ...link.rules, ...link.goal, ...positionIn(link), ...texts, inputs: link.group("in.") };
  }

  /** No step is taken from a turn that nobody has seen. */
  get #isReady() {
    return this.#turns.node.dataset.state !== "working";
  }

  /** @param {string} name @param {string} label @param {() => void} changed @returns {HTMLElement} */
  #toggle(name, label, changed) {
    const box = el("input", { type: "checkbox", checked: !!this.#link.get(name) });
    box.onchange = () => {
      this.#link.set({ [name]: box.checked ? "yes" : undefined });
      changed();
    };
    return el("label", { class: "toggle" }, box, label);
  }

  /** The address gets only the steps that worked. @param {object} step @param {{typing?: boolean}} [options] */
  async #go(step, options) {
    const hadFocus = this.#options.node.contains(document.activeElement);
    [this.#worths, this.#review].forEach((panel) => panel.run(async () => null));
    if (!this.#link.get("expr")) return this.#turns.expire("Type the fight to play under Set-up, such as fight().");
    this.#turns.node.classList.toggle("may-learn", "auto" in step);
    await this.#turns.run(async (ask) => {
      const request = { command: "play", ...this.#request, auto: "forced", recover: true, explain: true, ...step };
      const { turn, report } = await ask(request);
      this.#link.set(inputsOf(turn));
      return this.#draw(turn, report);
    }, options);
    // Enter may still be held, so the focus must not fall on a button.
    if (hadFocus) /** @type {HTMLElement | null} */ (this.node.querySelector(".ending"))?.focus();
  }

  /** @param {object} step */
  async #advance(step) {
    const from = this.#turn;
    if (!from || !this.#isReady) return;
    await this.#go(step);
    if ((this.#turn?.steps.length ?? 0) <= from.steps.length) return;
    this.#left.push({ choices: from.choices, edits: from.edits });
    withdrawUndo();
    this.node.querySelector(".ending")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} set @returns {Promise<import("./api.js").Diagnostic[]>} */
  async #edit(set) {
    const { choices, edits } = positionIn(this.#link);
    await this.#advance({ edits: [...edits, { after: choices.length, set }] });
    return this.#turn?.error?.diagnostics ?? [];
  }

  #takeBack() {
    if (!this.#isReady) return;
    const position = this.#left.pop() ?? (this.#turn && stepBack(this.#turn));
    if (position) this.#go(position);
    else this.#resumeFormer();
  }

  #resumeFormer() {
    if (this.#fights.former) location.hash = this.#fights.former;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("input:not([type=checkbox]), select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key !== "u") this.#options.press(key);
    else if (!event.repeat || (this.#turn && stepBack(this.#turn))) this.#undo.click();
  }

  /** @param {Turn} turn @param {import("../report/report.js").Report} report @returns {any} */
  #draw(turn, report) {
    const isOver = turn.menu.length === 0;
    this.#turn = turn;
    this.#fights.shown = linkTo("play", this.#link.inputs);
    this.#undo.disabled = !stepBack(turn) && !this.#fights.former;
    fill(this.#bars, drawBars(turn.board));
    this.#showStatus(turn);
    this.#log.draw(turn);
    this.#options.show(turn, `Choose: ${spoken(turn.prompt_label ?? "")}`);
    this.#form.show(turn.variables);
    this.#showCoach(isOver);
    this.#showWorths();
    if (isOver && turn.steps.some(({ number, forced }) => number && !forced)) {
      this.#review.run(async (ask) => {
        const { report } = await ask({ command: "review", ...this.#request });
        return el("div", { class: "stack review" }, el("h2", {}, "Review"), drawReport(report));
      });
    }
    const refusal = turn.error && [
      turn.error.diagnostics.map(drawDiagnostic),
      el("p", { class: "notice" }, "The fight stands at the last step that worked."),
    ];
    return [refusal && el("div", { class: "faults" }, refusal), isOver && drawEnding(turn, report)];
  }

  /** A phone has it above the options, so there it keeps the height of its first turn, with room for more badges.
   * @param {Turn} turn */
  #showStatus({ board }) {
    const { style } = fill(this.#status, drawStatus(board));
    if (!style.getPropertyValue("--room") && this.#status.scrollHeight > 0) {
      style.setProperty("--room", `${this.#status.scrollHeight * 1.25 + 20}px`);
    }
  }

  /** @param {boolean} isOver */
  #showCoach(isOver) {
    const button = ([auto, label]) => {
      // The second click of a double click is no new wish.
      const onclick = ({ detail }) => detail !== 2 && this.#advance({ auto });
      return el("button", { type: "button", onclick }, label);
    };
    const label = `Let the ${this.#link.get("strategy") ? "strategy" : "coach"} play`;
    if (this.#coach.ariaLabel !== label) {
      fill(this.#coach, el("span", { class: "note" }, `${label}:`), Object.entries(HELP_FROM_COACH).map(button));
    }
    this.#coach.ariaLabel = label;
    this.#coach.querySelectorAll("button").forEach((button) => (button.ariaDisabled = String(isOver)));
  }

  #showWorths() {
    const isWanted = !!this.#link.get("worths") && !!this.#turn?.menu.length;
    this.#options.showWorths(isWanted ? [] : undefined);
    this.#worths.run(async (ask) => {
      if (!isWanted) return null;
      const { blocks, method, notes } = (await ask({ command: "worths", ...this.#request })).report;
      const note = el("p", { class: "note" }, prose(`${blocks[0].title} (${method}). ${notes.join(" ")}`));
      return [!this.#options.showWorths(blocks[0].content) && drawBlock(blocks[0]), note];
    });
  }
}

/** @param {Turn} turn @param {import("../report/report.js").Report} report @returns {HTMLElement} */
function drawEnding({ won, log }, report) {
  const verdict = won === null ? "The fight is over" : won ? "You won" : "You lost";
  const last = log.findLast(({ kind }) => kind !== "roll");
  const figures = (block) => block.content.filter(({ text }) => text !== verdict);
  const blocks = report.blocks.filter(({ kind }) => kind !== "log");
  const parts = blocks.map((block) => ({ ...block, title: spoken(block.title ?? ""), content: figures(block) }));
  const drawn = (isTally) => parts.filter(({ title, content }) => !!title === isTally && content.length).map(drawBlock);
  const tallies = drawn(true);
  return el(
    "div",
    { class: "report ending", tabindex: -1 },
    el(
      "div",
      { class: "headline" },
      el("h2", { class: `value ${won === null ? "" : won ? "good" : "bad"}` }, verdict),
      last?.kind === "say" && el("p", {}, last.text),
    ),
    drawn(false),
    tallies.length > 0 && el("details", { class: "question" }, el("summary", {}, "The fight in figures"), tallies),
    assumptions(report.assumptions),
  );
}
