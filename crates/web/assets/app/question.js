// @ts-nocheck
// The editor's question box.

import { el, fill, segments } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { drawComparison } from "../report/compare.js";
import { linkedField } from "./fields.js";
import { Panel } from "./panel.js";
import { sharer } from "./share.js";

/** What each command answers, and the fields that it takes beside the expression. */
const COMMANDS = new Map(
  Object.entries({
    odds: { about: "The exact distribution.", fields: ["strategy", "versus"] },
    sim: {
      about: "A sampled distribution, for fights too large for odds.",
      fields: ["strategy", "versus", "runs", "seed"],
    },
    solve: { about: "The best play, and what it is worth.", fields: ["strategy", "goal", "aim"] },
    coach: { about: "How to play a fight of any size, and how well it can go.", fields: ["goal", "aim", "seed"] },
    improve: {
      about: "A short strategy that is as good as can be found.",
      fields: ["strategy", "goal", "aim", "seed"],
    },
    sweep: {
      about: "The answer over one or two varied names.",
      fields: ["vary", "vary2", "where", "strategy", "goal", "aim", "runs", "seed"],
    },
    optimize: {
      about: "The best values of one or two varied names.",
      fields: ["vary", "vary2", "where", "strategy", "goal", "aim", "runs", "seed"],
    },
    weights: {
      about: "What one point of each varied name is worth.",
      fields: ["vary", "vary2", "strategy", "goal", "aim", "runs", "seed"],
    },
  }),
);

export const FIELDS = {
  expr: { label: "Expression", default: "such as 3d6 or fight()" },
  versus: { label: "Compare with", default: "another expression" },
  strategy: { label: "Strategy", default: "none" },
  goal: { label: "Goal", default: "result, field, tally" },
  aim: { label: "Aim for", default: "max", kind: "name", choices: ["max", "min"] },
  runs: { label: "Runs", default: "the usual", kind: "integer" },
  seed: { label: "Seed", default: "1", kind: "integer" },
  vary: { label: "Vary", default: "as in hp=10..40" },
  vary2: { label: "And vary", default: "a second name" },
  where: { label: "Only where", default: "a condition" },
};

/** @param {import("./link.js").Link} link @param {string} command @returns {object} */
function requestOf(link, command) {
  const given = (name) => (COMMANDS.get(command).fields.includes(name) ? link.get(name) : undefined);
  const axis = (text) => [text.split("=")[0].trim(), text.split("=").slice(1).join("=")];
  const vary = [given("vary"), given("vary2")].filter(Boolean).map(axis);
  const options = { strategy: given("strategy"), runs: given("runs"), seed: given("seed"), where: given("where") };
  return { command, ...link.rules, ...link.goal, ...options, expr: link.get("expr"), vary };
}

export class QuestionBox {
  #link;
  #panel;
  #options = el("div", { class: "options" });
  #about = el("p", { class: "note" });
  #strategies = [];
  #onChange;

  /** @param {import("./main.js").Visit} visit @param {() => void} onChange */
  constructor({ link, signal }, onChange) {
    [this.#link, this.#panel, this.#onChange] = [link, new Panel(signal), onChange];
    const choose = (ask) => {
      link.set({ ask });
      this.#layOut();
      this.#changed();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    const play = () =>
      (location.hash = link.beside("play", { expr: link.get("expr"), strategy: link.get("strategy") }));
    const form = el(
      "form",
      { class: "card question", onsubmit },
      el("div", { class: "tools" }, segments([...COMMANDS.keys()], this.#command, choose), this.#about),
      this.#field("expr"),
      this.#options,
      el(
        "div",
        { class: "actions" },
        el("button", { class: "primary" }, "Run"),
        el("button", { type: "button", onclick: play }, "Play by hand"),
        el("span", { class: "note" }, "Ctrl+Enter runs it from anywhere."),
      ),
    );
    this.node = el("div", { class: "stack" }, form, el("div", { class: "card" }, this.#panel.node));
    this.#layOut();
  }

  get #command() {
    return COMMANDS.has(this.#link.get("ask")) ? this.#link.get("ask") : "odds";
  }

  /** @param {string[]} names */
  offerStrategies(names) {
    if (names.join() === this.#strategies.join()) return;
    this.#strategies = names;
    if (!this.#options.contains(document.activeElement)) this.#layOut();
  }

  /** @param {{typing?: boolean}} [options] */
  run(options) {
    const [link, request] = [this.#link, requestOf(this.#link, this.#command)];
    const versus = COMMANDS.get(this.#command).fields.includes("versus") && link.get("versus");
    if (!request.expr) return this.#panel.expire("Type an expression to ask about.");
    if (COMMANDS.get(this.#command).fields.includes("vary") && request.vary.length === 0)
      return this.#panel.expire("Say what to vary, such as hp=10..40.");
    const title = `${request.command} ${request.expr}`;
    this.#panel.run(async (ask) => {
      const share = sharer(link, title);
      const answers = await Promise.all([ask(request), ...(versus ? [ask({ ...request, expr: versus })] : [])]);
      if (!versus) return [drawReport(answers[0].report), share(answers)];
      return [
        drawComparison(
          answers.map(({ report }) => report),
          [request.expr, versus],
        ),
        share(answers, [request.expr, versus]),
      ];
    }, options);
  }

  /** Odds follow the typing; the longer commands wait to be asked. @param {boolean} rulesAreSound */
  follow(rulesAreSound) {
    if (!rulesAreSound) this.#panel.expire("Mend the rules to get an answer.");
    else if (this.#command === "odds") this.run({ typing: true });
    else this.#panel.expire("Press Run for the answer.");
  }

  #changed() {
    this.#onChange();
    this.follow(true);
  }

  #field(name) {
    const list = name === "strategy" && this.#strategies.length > 0 && { kind: "name", choices: this.#strategies };
    return linkedField(this.#link, name, { name, ...FIELDS[name], ...list }, () => this.#changed()).node;
  }

  #layOut() {
    const { about, fields } = COMMANDS.get(this.#command);
    this.#about.textContent = about;
    fill(
      this.#options,
      fields.map((name) => this.#field(name)),
    );
  }
}
