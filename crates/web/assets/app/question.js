// The editor's question box.

import { drawComparison } from "../report/compare.js";
import { el, fill, segments } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { Refusal } from "./api.js";
import { isCommandLine, questionIn } from "./command-line.js";
import { explainable } from "./explain.js";
import { linkedField } from "./fields.js";
import { Panel, drawDiagnostic } from "./panel.js";
import { FIELDS, StrategyField } from "./question-fields.js";
import { sharer } from "./share.js";

/** @typedef {import("./link.js").Link} Link @typedef {import("./api.js").Diagnostic} Diagnostic */

const FIGHT = "expr strategy opponent";
const BUILDS = "expr vary vary2 where strategy opponent goal aim runs seed method";
/** What each command answers, and the fields that it takes. */
const COMMANDS = new Map(
  [
    ["odds", "The exact distribution.", `${FIGHT} versus fractions`],
    ["sim", "A sampled distribution, for fights too large for odds.", `${FIGHT} versus runs seed error trace`],
    ["solve", "The best play, and what it is worth.", `${FIGHT} goal aim`],
    ["coach", "How to play a fight of any size, and how well it can go.", "expr opponent goal aim seed seconds"],
    ["improve", "A short strategy that is as good as can be found.", `${FIGHT} goal aim seed lines seconds`],
    ["play", "The fight, played by hand.", `${FIGHT} goal aim seed`],
    ["sweep", "The answer over one or two varied names.", BUILDS],
    ["optimize", "The best values of one or two varied names.", BUILDS],
    ["weights", "What one point of each varied name is worth.", BUILDS.replace(" where", "")],
    ["balance", "The value that gives a wanted result.", `${FIGHT} vary target each of runs seed method`],
    ["explain", "Why a figure is what it is, step by step.", FIGHT],
    ["diff", "What moved in an expression, or without one in every calculator and claim.", `${FIGHT} old calc inputs`],
    ["calc", "What one of the rules' calculators shows.", "calc inputs"],
    ["audit", "Which of the rules' claims are true.", ""],
    ["check", "Every error and warning.", ""],
    ["ir", "The program that the expression compiles to.", `${FIGHT} raw`],
  ].map(([name, about, fields]) => [name, { about, fields: fields.split(" ").filter(Boolean) }]),
);

/** @param {Link} link @returns {string} */
function commandOf(link) {
  const command = link.get("ask") ?? "";
  return COMMANDS.has(command) ? command : "odds";
}

/** The value of a field that the link's command takes.
 * @param {Link} link @param {string} name @returns {string | undefined} */
function given(link, name) {
  return COMMANDS.get(commandOf(link))?.fields.includes(name) ? link.get(name) : undefined;
}

/** A link to another page about the same rules, from which the way back leads to the same question.
 * @param {Link} link @param {string} page @param {Record<string, string | undefined>} inputs @returns {string} */
export function linkAway(link, page, inputs = {}) {
  const question = Object.entries(link.inputs).filter(([name]) => /^(ask|strategy)$/.test(name) || name in FIELDS);
  return link.beside(page, { ...inputs, back: String(new URLSearchParams(question)) });
}

/** @param {Link} link @returns {Record<string, any>} */
function requestOf(link) {
  const texts = ["expr", "strategy", "opponent", "runs", "seed", "where", "error", "trace", "lines", "method", "calc"];
  texts.push("target", "of", "old");
  const pairs = (lines) =>
    lines
      .filter((line) => line?.trim())
      .map((line) => [line.split("=")[0].trim(), line.split(/=(.*)/s)[1]?.trim() ?? ""]);
  const seconds = given(link, "seconds");
  if (seconds && !(Number(seconds) > 0)) {
    throw new Refusal([{ message: `\`${seconds}\` is not a number of seconds`, hints: ["write one such as 10"] }]);
  }
  return {
    command: commandOf(link),
    ...link.rules,
    ...link.goal,
    ...Object.fromEntries(texts.map((name) => [name, given(link, name)])),
    ...Object.fromEntries(["fractions", "raw"].map((name) => [name, given(link, name) === "yes"])),
    seconds: seconds && Number(seconds),
    vary: pairs([given(link, "vary"), given(link, "vary2")]),
    each: pairs(given(link, "each")?.split(";") ?? []),
    inputs: pairs(given(link, "inputs")?.split(";") ?? []),
  };
}

/** @param {Link} link @returns {string | undefined} */
function missing(link) {
  const wishes = {
    expr: "Type an expression to ask about.",
    vary: "Say what to vary, such as hp=10..40.",
    target: "Say what result you want, such as 60%.",
    calc: "Name a calculator.",
  };
  if (commandOf(link) === "diff") return undefined;
  const isEmpty = (name) => !link.get(name) && !(name === "vary" && link.get("vary2"));
  return wishes[COMMANDS.get(commandOf(link))?.fields.find((name) => name in wishes && isEmpty(name)) ?? ""];
}

/** Gives the answer, and the faults that it met and went on from.
 * @param {Link} link @param {import("./panel.js").Ask} ask @returns {Promise<[any, Diagnostic[]]>} */
async function answer(link, ask) {
  const [request, versus] = [requestOf(link), given(link, "versus")];
  const share = sharer(link, `${request.command} ${request.expr ?? request.calc ?? ""}`.trim());
  const answers = await Promise.all([ask(request), ...(versus ? [ask({ ...request, expr: versus })] : [])]);
  if (request.command === "check") {
    if (answers[0].diagnostics.length > 0) throw new Refusal(answers[0].diagnostics);
    return [el("p", { class: "good" }, "No errors, and no warnings."), []];
  }
  const [reports, names] = [answers.map(({ report }) => report), versus ? [request.expr, versus] : undefined];
  const faults = answers.flatMap(({ errors }) => errors).flatMap(({ diagnostics }) => diagnostics);
  const drawn = names ? drawComparison(reports, names) : explainable(drawReport(reports[0]), request);
  const complaints = el("div", { class: "faults" }, faults.map(drawDiagnostic));
  return [
    [complaints, el("div", { class: request.command === "audit" && "audit" }, drawn), share(answers, names)],
    faults,
  ];
}

export class QuestionBox {
  #link;
  #panel;
  #strategy;
  #expression;
  /** The faults inside the answer that is about to be shown. @type {Diagnostic[]} */
  #met = [];
  #options = el("div", { class: "options" });
  #about = el("p", { class: "note" });

  /** @param {import("./main.js").Visit} visit @param {(faults: Diagnostic[]) => void} markFaults */
  constructor(visit, markFaults) {
    const link = visit.link;
    [this.#link, this.#panel] = [link, new Panel(visit.signal)];
    this.#panel.placeFaults = (faults) => {
      markFaults([...faults, ...this.#met.splice(0)]);
      return faults;
    };
    this.#strategy = new StrategyField(visit, "Strategy", () => this.follow(true));
    this.#strategy.node.addEventListener("focusin", () => this.#strategy.fit());
    this.#expression = this.#field("expr");
    this.#expression.onpaste = () => setTimeout(() => isCommandLine(link.get("expr") ?? "") && this.run());
    const choose = (ask) => {
      link.set({ ask });
      this.#layOut();
      this.follow(true);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    const form = el(
      "form",
      { class: "card question", onsubmit },
      el("div", { class: "tools" }, segments([...COMMANDS.keys()], commandOf(link), choose), this.#about),
      this.#expression,
      this.#options,
      el(
        "div",
        { class: "actions" },
        el("button", { class: "primary" }, "Run"),
        el("span", { class: "note" }, "Ctrl+Enter runs it from anywhere. You can paste a whole command line."),
      ),
    );
    this.node = el("div", { class: "stack" }, form, el("div", { class: "card" }, this.#panel.node));
    this.#layOut();
  }

  /** Answers the question that the page was opened with, unless that would leave the page. */
  open() {
    if (commandOf(this.#link) === "play") this.follow(true);
    else this.run();
  }

  /** @param {{typing?: boolean}} [options] */
  run(options) {
    const [link, line] = [this.#link, this.#link.get("expr") ?? ""];
    const wish = missing(link);
    if (isCommandLine(line)) this.#panel.run(async () => this.#take(line));
    else if (wish) this.#panel.expire(wish);
    else if (commandOf(link) === "play") {
      const fields = COMMANDS.get("play")?.fields ?? [];
      location.hash = linkAway(link, "play", Object.fromEntries(fields.map((name) => [name, link.get(name)])));
    } else this.#panel.run((ask) => this.#answer(ask), options);
  }

  /** Odds follow the typing; the longer commands wait to be asked. @param {boolean} rulesAreSound */
  follow(rulesAreSound) {
    const isQuick = commandOf(this.#link) === "odds" && !isCommandLine(this.#link.get("expr") ?? "");
    if (!rulesAreSound) this.expire("Mend the rules to get an answer.");
    else if (isQuick) this.run({ typing: true });
    else this.expire(commandOf(this.#link) === "play" ? "Press Run to start the fight." : "Press Run for the answer.");
  }

  /** @param {string} reason */
  expire(reason) {
    this.#panel.expire(reason);
  }

  /** @param {import("./panel.js").Ask} ask @returns {Promise<any>} */
  async #answer(ask) {
    const [content, faults] = await answer(this.#link, ask);
    this.#met = faults;
    return content;
  }

  /** @param {string} line A whole command line. */
  #take(line) {
    const question = questionIn(line, (command) => COMMANDS.get(command)?.fields);
    location.hash = this.#link.beside("editor", question);
  }

  /** @param {string} name @returns {HTMLElement} */
  #field(name) {
    return linkedField(this.#link, name, { name, ...FIELDS[name] }, () => this.follow(true)).node;
  }

  #layOut() {
    const { about = "", fields = [] } = COMMANDS.get(commandOf(this.#link)) ?? {};
    const nodeOf = (name) => (name === "strategy" ? this.#strategy.node : this.#field(name));
    this.#about.textContent = about;
    this.#expression.hidden = !fields.includes("expr");
    fill(this.#options, fields.filter((name) => name !== "expr").map(nodeOf));
  }
}
