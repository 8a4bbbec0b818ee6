// @ts-nocheck
// A fight played by clicking. The address holds the seed and the choices, and the server replays them.

import { copyButton, el, fill, prose, spoken } from "../report/dom.js";
import { cellText, figureList, meter, reach } from "../report/bars.js";
import { assumptions, drawBlock, logList } from "../report/report.js";
import { linkedField, plainOutline, settingsForm, textBox } from "./fields.js";
import { heading } from "./overview.js";
import { Panel, diagnosticsOf, drawDiagnostic } from "./panel.js";
import { picker } from "./picker.js";
import { FIELDS } from "./question.js";

/** More options than this are a searchable list. */
const MOST_BUTTONS = 40;

/** @param {any} group The state of one struct in scope. @returns {HTMLElement} */
function drawGroup({ name, gauges, badges, facts, details }) {
  const gauge = ({ name, value, max }) =>
    el(
      "div",
      { class: "gauge" },
      el("span", {}, name.replaceAll("_", " ")),
      el("span", { class: "value" }, `${value.text} / ${max.text}`),
      meter({ ...value, tone: value.number < max.number / 4 ? "low" : undefined }, [0, max.number || 1]),
    );
  const labelled = (figures) => figures.map((figure) => ({ ...figure, label: figure.label.replaceAll("_", " ") }));
  return el(
    "section",
    { class: gauges.length > 0 ? "card side-state" : "card side-state slim" },
    el("h2", {}, spoken(name) || "The fight"),
    gauges.map(gauge),
    badges.length > 0 &&
      el(
        "div",
        { class: "badges" },
        badges.map((badge) => el("span", { class: "badge" }, badge.replaceAll("_", " "))),
      ),
    facts.length > 0 && figureList(labelled(facts), "strip"),
    details.length > 0 && el("details", {}, el("summary", { class: "note" }, "More"), figureList(labelled(details))),
  );
}

/** @returns {string} */
function newSeed() {
  return String(Math.floor(Math.random() * 1_000_000));
}

class Arena {
  #link;
  #turns;
  #worths;
  #state = el("div", { class: "states" });
  #log = el("div", { class: "story", tabindex: 0, role: "log", "aria-label": "Log" });
  #undo = el("button", { type: "button", onclick: () => this.#takeBack() }, "Undo");
  #setFaults = el("div", { class: "faults" });
  #ask;
  #buttons = [];
  #lines = [];

  /** @param {import("./main.js").Visit} visit @param {HTMLElement} setup */
  constructor({ link, signal, ask }, setup) {
    this.#ask = ask;
    [this.#link, this.#turns, this.#worths] = [link, new Panel(signal), new Panel(signal)];
    const toggle = (name, label, changed) => {
      const onchange = ({ target }) => {
        link.set({ [name]: target.checked ? "yes" : undefined });
        changed();
      };
      return el(
        "label",
        { class: "toggle" },
        el("input", { type: "checkbox", checked: !!link.get(name), onchange }),
        label,
      );
    };
    const again = () => {
      link.set({ seed: (setup.querySelector("[name=seed]").value = newSeed()) });
      this.restart();
    };
    const actions = el(
      "div",
      { class: "actions" },
      this.#undo,
      el("button", { type: "button", onclick: again }, "New fight"),
      toggle("worths", "Show each option's worth", () => this.show()),
      copyButton("Copy link", () => link.address),
    );
    this.node = el(
      "div",
      { class: "arena" },
      el(
        "div",
        { class: "stack" },
        this.#state,
        el("div", { class: "card stack moves" }, actions, this.#turns.node, this.#worths.node),
        this.#setForm(),
        setup,
      ),
      el(
        "div",
        { class: "card stack" },
        el(
          "div",
          { class: "tools" },
          el("h2", {}, "Log"),
          toggle("rolls", "Rolls", () => this.#showLog()),
        ),
        this.#log,
      ),
    );
    addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  get #choices() {
    return this.#link.get("choices")?.split(".").map(Number) ?? [];
  }

  /** The address has a line for each edit: the number of choices before it, a space, and its text. */
  get #edits() {
    const lines = this.#link.get("edits")?.split("\n") ?? [];
    return lines.map((line) => ({ after: parseInt(line), set: line.slice(line.indexOf(" ") + 1) }));
  }

  get #request() {
    const link = this.#link;
    return {
      ...link.rules,
      ...link.goal,
      expr: link.get("expr"),
      strategy: link.get("strategy"),
      seed: link.get("seed"),
      choices: this.#choices,
      edits: this.#edits,
    };
  }

  /** Other rules or other luck make the choices so far meaningless. */
  restart() {
    this.#link.set({ choices: undefined, edits: undefined });
    this.show({ typing: true });
  }

  /** @param {{typing?: boolean}} [options] */
  async show(options) {
    const focused = this.#buttons.find((button) => button === document.activeElement)?.dataset.label;
    this.#buttons = [];
    this.#undo.disabled = this.#choices.length + this.#edits.length === 0;
    this.#worths.run(async () => null);
    await this.#turns.run(async (ask) => this.#drawTurn(await ask({ command: "play", ...this.#request })), options);
    if (focused !== undefined)
      (this.#buttons.find(({ dataset }) => dataset.label === focused) ?? this.#buttons[0] ?? this.#undo).focus();
  }

  #go(choices, edits = this.#edits) {
    const lines = edits.map(({ after, set }) => `${after} ${set}`);
    this.#link.set({ choices: choices.join(".") || undefined, edits: lines.join("\n") || undefined });
    this.show();
  }

  #takeBack() {
    const [choices, edits] = [this.#choices, this.#edits];
    (edits.at(-1)?.after === choices.length ? edits : choices).pop();
    this.#go(choices, edits);
  }

  /** An edit goes into the address only once it is known to work. */
  #setForm() {
    const box = textBox({ "aria-label": "Set a variable", placeholder: "me.hp = 1200" });
    const onsubmit = async (event) => {
      event.preventDefault();
      const edits = [...this.#edits, { after: this.#choices.length, set: box.value }];
      try {
        const { turn } = await this.#ask({ command: "play", ...this.#request, edits });
        box.value = "";
        fill(this.#setFaults, []);
        this.#go(turn.choices, turn.edits);
      } catch (error) {
        fill(this.#setFaults, diagnosticsOf(error).map(drawDiagnostic));
      }
    };
    return el(
      "details",
      { class: "card" },
      el("summary", {}, "Enter your position in a real game"),
      el("form", { class: "actions", onsubmit }, box, el("button", {}, "Set")),
      this.#setFaults,
    );
  }

  #press({ key, target, ctrlKey, metaKey, altKey }) {
    if (target.matches("[type=text], [type=search]") || ctrlKey || metaKey || altKey) return;
    (key === "u" ? this.#undo : /^[1-9]$/.test(key) ? this.#buttons[key - 1] : null)?.click();
  }

  #showLog() {
    const lines = this.#lines.filter(({ kind }) => kind !== "roll" || this.#link.get("rolls"));
    fill(this.#log, lines.length > 0 ? logList(lines) : el("p", { class: "note" }, "Nothing has happened yet."));
    requestAnimationFrame(() => (this.#log.scrollTop = this.#log.scrollHeight));
  }

  #drawTurn({ turn, labels, report }) {
    this.#lines = turn.log;
    this.#showLog();
    const rows = [true, false].map((wanted) => turn.panel.filter(({ gauges }) => gauges.length > 0 === wanted));
    fill(
      this.#state,
      rows.filter((row) => row.length > 0).map((row) => el("div", { class: "state-row" }, row.map(drawGroup))),
    );
    if (labels.length === 0) {
      const ending = report.blocks.filter(({ kind }) => kind !== "log").map(drawBlock);
      return el("div", { class: "report" }, el("h2", {}, "The fight is over"), ending, assumptions(report.assumptions));
    }
    // The choices come from the turn on show, so a double click cannot choose in a turn that nobody has seen.
    const choose = (at) => this.#go([...turn.choices, at]);
    const button = (label, at) =>
      el(
        "button",
        { type: "button", class: "option", "data-label": label, onclick: () => choose(at) },
        el("span", {}, at < 9 && el("kbd", {}, at + 1), label),
        at === turn.advised && el("span", { class: "advice" }, "advised"),
      );
    this.#buttons = labels.length <= MOST_BUTTONS ? labels.map(button) : [];
    const search = () =>
      picker(
        textBox({ "aria-label": "Option", placeholder: `One of ${labels.length} options` }),
        labels,
        (label) => labels.includes(label) && choose(labels.indexOf(label)),
      );
    if (this.#link.get("worths"))
      this.#worths.run(async (ask) => this.#drawWorths((await ask({ command: "worths", ...this.#request })).report));
    return el(
      "div",
      { class: "stack" },
      el("h2", {}, `Choose: ${turn.prompt.replaceAll("_", " ")}`),
      this.#buttons.length > 0 ? el("div", { class: "option-grid" }, this.#buttons) : search(),
    );
  }

  #drawWorths({ blocks: [block], method, notes }) {
    const range = reach(block.content);
    this.#buttons.forEach((button, at) => button.append(cellText(block.content[at]), meter(block.content[at], range)));
    return [
      this.#buttons.length === 0 && drawBlock(block),
      el("p", { class: "note" }, prose(`${block.title} (${method}). ${notes.join(" ")}`)),
    ];
  }
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function playPage(visit) {
  const { link } = visit;
  const outline = await plainOutline(visit);
  link.set({ seed: link.get("seed") ?? newSeed() });
  const [restart, refresh] = [() => arena.restart(), () => arena.show({ typing: true })];
  const input = (name, changed, more) => linkedField(link, name, { name, ...FIELDS[name], ...more }, changed).node;
  const strategies = {
    label: "Strategy that advises",
    kind: "name",
    choices: outline.strategies.map(({ name }) => name),
  };
  const setup = el(
    "details",
    { class: "card question", open: !link.get("expr") },
    el("summary", {}, "Set-up"),
    input("expr", restart),
    el(
      "div",
      { class: "options" },
      input("strategy", refresh, strategies),
      input("seed", restart),
      input("goal", refresh),
      input("aim", refresh),
    ),
    el("div", { class: "form" }, settingsForm(link, outline, restart)),
  );
  const arena = new Arena(visit, setup);
  arena.show();
  const fight = outline.fights.find(({ name }) => `${name}()` === link.get("expr"));
  return [heading(link, outline, fight ? spoken(fight.name) : "Play", fight?.doc), arena.node];
}
