// The fields of a question, which the editor and Play share.

import { el, fill } from "../report/dom.js";
import { ask, successive } from "./api.js";
import { linkedField } from "./fields.js";

/** @type {Record<string, Omit<import("./control.js").Input, "name">>} */
export const FIELDS = {
  expr: { label: "Expression", default: "such as 3d6 or fight()" },
  versus: { label: "Compare with", default: "as in 2d10" },
  opponent: { label: "Opponent", default: "a strategy, or best" },
  side: { label: "Your side", default: "0", kind: "integer" },
  goal: { label: "Goal", default: "result, field, tally" },
  aim: { label: "Aim for", default: "max", kind: "name", choices: ["max", "min"] },
  runs: { label: "Runs", default: "the usual", kind: "integer" },
  seed: { label: "Seed", default: "1", kind: "integer" },
  vary: { label: "Vary", default: "as in hp=10..40" },
  vary2: { label: "And vary", default: "a second name" },
  target: { label: "Target", default: "as in 60%" },
  each: { label: "For each", default: "as in level=10..20" },
  of: { label: "Target is for", default: "result, field, tally" },
  old: { label: "Old version", default: "a game or a file" },
  where: { label: "Only where", default: "a condition" },
  fractions: { label: "Exact fractions", default: "no", kind: "flag" },
  error: { label: "Until the error is", default: "as in 0.1%" },
  trace: { label: "Replay run number", default: "none", kind: "integer" },
  lines: { label: "Most lines", default: "the usual", kind: "integer" },
  seconds: { label: "Seconds to spend", default: "the usual" },
  method: { label: "Method", default: "auto", kind: "name", choices: ["auto", "exact", "sampled"] },
  calc: { label: "Calculator", default: "its name" },
  inputs: { label: "Inputs", default: "as in level=20; foe=Rat" },
  raw: { label: "Before the optimiser", default: "no", kind: "flag" },
};

/** A field that lists only the strategies that are written for the link's expression. */
export class StrategyField {
  #link;
  #nextSignal;
  #draw;
  /** The request that the list was made for. */
  #asked = "";

  node = el("div");

  /** @param {import("./main.js").Visit} visit @param {string} label @param {() => void} changed */
  constructor({ link, signal }, label, changed) {
    [this.#link, this.#nextSignal] = [link, successive(signal)];
    /** @param {string[]} choices */
    this.#draw = (choices) => {
      const input = { name: "strategy", label, default: "none", ...(choices.length > 0 && { kind: "name", choices }) };
      fill(this.node, linkedField(link, "strategy", input, changed).node);
    };
    this.#draw([]);
  }

  /** Asks for the list again, if the rules or the expression have changed. */
  async fit() {
    const request = { command: "outline", ...this.#link.rules, expr: this.#link.get("expr") };
    if (JSON.stringify(request) === this.#asked) return;
    this.#asked = JSON.stringify(request);
    // The answer to the question itself shows any fault.
    const outline = await ask(request, this.#nextSignal()).catch(() => undefined);
    if (!outline) return;
    const draw = () => this.#draw(outline.strategies.map(({ name }) => name));
    const box = this.node.querySelector("input");
    if (box !== document.activeElement) draw();
    else if (box?.value) box.addEventListener("blur", () => setTimeout(draw), { once: true });
    else {
      draw();
      this.node.querySelector("input")?.focus();
      this.node.querySelector("input")?.click();
    }
  }
}
