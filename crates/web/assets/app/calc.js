// A calculator: a form made from its declaration, and an answer that follows it.

import { drawComparison } from "../report/compare.js";
import { el, fill, spoken } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { Refusal } from "./api.js";
import { explainable } from "./explain.js";
import { plainOutline, settingsForm } from "./fields.js";
import { heading } from "./overview.js";
import { Panel, diagnosticsOf } from "./panel.js";
import { SetupForm } from "./setup.js";
import { sharer } from "./share.js";
import { SIDE_NAMES } from "./sides.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic */

/** A fault that only one set-up has is given under its name. @param {Diagnostic[][]} lists @returns {Diagnostic[]} */
function merged(lists) {
  const isCommon = ({ message }) => lists.every((list) => list.some((other) => other.message === message));
  const own = (list, side) =>
    list.filter((it) => !isCommon(it)).map((it) => ({ ...it, message: `${SIDE_NAMES[side]}: ${it.message}` }));
  return [...lists[0].filter(isCommon), ...lists.flatMap(own)];
}

/** On a narrow screen the answer lies below the form, so this bar repeats its first figure and leads to it.
 * @param {HTMLElement} answer @param {AbortSignal} signal @returns {HTMLElement} */
function peek(answer, signal) {
  const node = el("button", { type: "button", class: "peek", onclick: () => answer.scrollIntoView() });
  const describe = () => {
    const first = answer.querySelector(".body :is(.headline, .figures > div)");
    const [label, value] = [".label, dt", ".value"].map((part) => first?.querySelector(part)?.textContent);
    const isPlain = value && !answer.querySelector(".sides, .versus");
    const done = isPlain ? [`${label}: `, el("strong", {}, value)] : "See the answer";
    const words = { done, failed: "No answer: see why", stale: "No answer yet" }[answer.dataset.state ?? ""];
    fill(node, el("span", {}, words ?? "Working…"), "↓");
  };
  const state = new MutationObserver(describe);
  const toggle = (seen) => (node.hidden = seen.at(-1).isIntersecting);
  // The margins count an answer as seen once its top has come well into the window, or has passed it.
  const position = new IntersectionObserver(toggle, { rootMargin: "100000px 0px -120px" });
  state.observe(answer, { attributeFilter: ["data-state"] });
  position.observe(answer);
  signal.addEventListener("abort", () => [state, position].forEach((observer) => observer.disconnect()));
  describe();
  return node;
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function calcPage(visit) {
  const { link, signal, ask } = visit;
  const calc = link.get("calc");
  // Asked in turn, these share one worker, which loads the rules once.
  const outline = await plainOutline(visit);
  const calculator = await ask({ command: "form", ...link.rules, set: {}, calc });
  const [panel, title] = [new Panel(signal), spoken(calculator.label, calculator.doc)];

  /** @param {import("./panel.js").Ask} askFor */
  const answer = async (askFor) => {
    const [share, setups] = [sharer(link, title), form.setups];
    const asked = setups.map((inputs) => ({ command: "calc", ...link.rules, calc, inputs }));
    const outcomeOf = async (request, side) => {
      try {
        const reply = await askFor(request, setups[1] ? undefined : (report) => drawReport(form.words.report(report)));
        form.showDefaults(reply.report, side);
        return { ...reply, report: form.words.report(reply.report), faults: [] };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { faults: diagnosticsOf(error) };
      }
    };
    const outcomes = await Promise.all(asked.map(outcomeOf));
    form.showFaults(...outcomes.map(({ faults }) => faults));
    const faults = merged(outcomes.map(({ faults }) => faults.map((fault) => form.located(fault))));
    if (faults.length > 0) throw new Refusal(faults);
    const reports = outcomes.map(({ report }) => report);
    const drawn = reports[1] ? drawComparison(reports, SIDE_NAMES) : explainable(drawReport(reports[0]), asked[0]);
    return [drawn, share(outcomes, SIDE_NAMES)];
  };
  const changed = () => panel.run(answer, { typing: true });
  const form = new SetupForm(link, calculator.inputs, changed);
  const tools = el("div", { class: "tools" }, el("h2", {}, "Inputs"), form.compareButton());
  const isAskedAlready = ({ name }) =>
    !link.get(`set.${name}`) && calculator.inputs.some((input) => input.character_key === name);
  const settings = outline.settings.filter((setting) => !isAskedAlready(setting));
  const inputs = [tools, form.node, settingsForm(link, { ...outline, settings }, changed)];
  panel.run(answer);
  return [
    heading(link, outline, title, calculator.doc),
    el(
      "div",
      { class: "split" },
      el("div", { class: "card form", role: "form", "aria-label": "Inputs" }, inputs),
      el("div", { class: "card" }, panel.node),
    ),
    peek(panel.node, signal),
  ];
}
