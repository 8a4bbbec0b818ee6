// @ts-nocheck
// A calculator: a form made from its declaration, and an answer that follows it.

import { el, fill, segments, spoken } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { Refusal } from "./api.js";
import { drawComparison } from "./compare.js";
import { linkedField, plainOutline, settingsForm } from "./fields.js";
import { heading } from "./overview.js";
import { Panel } from "./panel.js";

/** Where each set-up's inputs are in the address. */
const SETUPS = [
  { name: "Set-up A", prefix: "in." },
  { name: "Set-up B", prefix: "b." },
];
/** A form with more fields than this starts with only its first groups open. */
const MOST_OPEN_FIELDS = 14;

/** A fault's message, without the input's name in front. @param {import("./api.js").Diagnostic} fault @returns {string} */
function complaint({ input, message }) {
  return message.startsWith(`${input}: `) ? message.slice(input.length + 2) : message;
}

/** The fields of one set-up. */
class Form {
  /** @param {import("./link.js").Link} link @param {string} prefix @param {any[]} inputs @param {() => void} changed */
  constructor(link, prefix, inputs, changed) {
    const label = ({ name, group, doc }) =>
      spoken(group && name.startsWith(`${group}_`) ? name.slice(group.length) : name, doc);
    const fieldOf = (input) => linkedField(link, prefix + input.name, { ...input, label: label(input) }, changed);
    this.fields = new Map(inputs.map((input) => [input.name, fieldOf(input)]));
    const groups = Map.groupBy(inputs, (input) => input.group);
    let count = groups.get(null)?.length ?? 0;
    const draw = ([group, members]) => {
      const nodes = members.map(({ name }) => this.fields.get(name).node);
      if (group === null) return el("div", { class: "group" }, nodes);
      const open =
        count < MOST_OPEN_FIELDS || members.some(({ name, required }) => required || link.get(prefix + name));
      count += members.length;
      return el("details", { class: "group", open }, el("summary", {}, spoken(group)), nodes);
    };
    // The loose inputs are what the calculator is about, so they come first.
    this.node = el("div", {}, [...groups].sort(([a], [b]) => (b === null) - (a === null)).map(draw));
  }

  /** Defaults may follow other inputs. @param {import("../report/bars.js").Figure[]} values */
  showDefaults(values) {
    this.fields.forEach((field, name) => field.showDefault(values.find(({ label }) => label === name)?.text));
  }

  /** @param {import("./api.js").Diagnostic[]} faults */
  showFaults(faults) {
    const words = (name) => faults.filter(({ input }) => input === name).map(complaint);
    this.fields.forEach((field, name) => field.showFault(words(name).join("; ")));
  }
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function calcPage(visit) {
  const { link, signal, ask } = visit;
  const calc = link.get("calc");
  const [outline, calculator] = await Promise.all([
    plainOutline(visit),
    ask({ command: "form", ...link.rules, set: {}, calc }),
  ]);
  const [panel, formNode, title] = [new Panel(signal), el("div"), spoken(calculator.name, calculator.doc)];
  const requestOf = (index) => ({ command: "calc", ...link.rules, calc, inputs: link.group(SETUPS[index].prefix) });
  let forms = [];

  const reportOf = async (askFor, index) => {
    const form = forms[index];
    try {
      const { report } = await askFor(requestOf(index), forms.length === 1 ? drawReport : undefined);
      form.showFaults([]);
      form.showDefaults(report.inputs);
      return report;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      form.showFaults(error.diagnostics);
      const where = (input) =>
        [forms.length > 1 && SETUPS[index].name, input && spoken(input)].filter(Boolean).join(", ");
      const located = (fault) => ({
        ...fault,
        message: [where(fault.input), complaint(fault)].filter(Boolean).join(": "),
      });
      throw new Refusal(error.diagnostics.map(located));
    }
  };
  const answer = async (askFor) => {
    const reports = await Promise.all(forms.map((_, index) => reportOf(askFor, index)));
    if (reports.length > 1)
      return [
        drawComparison(
          reports,
          SETUPS.map(({ name }) => name),
        ),
        panel.shareButtons(link, title),
      ];
    return [drawReport(reports[0]), panel.shareButtons(link, title, requestOf(0))];
  };
  const changed = () => panel.run(answer, { typing: true });
  const compare = (isOn) => {
    link.setGroup(SETUPS[1].prefix, isOn ? link.group(SETUPS[0].prefix) : {}, { compare: isOn ? "yes" : undefined });
    build();
    formNode.querySelector("[aria-pressed=true], button").focus();
  };
  const build = () => {
    const setups = link.get("compare") ? SETUPS : SETUPS.slice(0, 1);
    forms = setups.map(({ prefix }) => new Form(link, prefix, calculator.inputs, changed));
    const select = (name) => forms.forEach((form, index) => (form.node.hidden = setups[index].name !== name));
    const button = (label, onclick) => el("button", { type: "button", class: "quiet", onclick }, label);
    const tools =
      setups.length > 1
        ? [
            segments(
              setups.map(({ name }) => name),
              setups[1].name,
              select,
            ),
            button("Remove B", () => compare(false)),
          ]
        : [el("h2", {}, "Inputs"), button("Compare two set-ups", () => compare(true))];
    select(setups.at(-1).name);
    fill(
      formNode,
      el("div", { class: "tools" }, tools),
      forms.map((form) => form.node),
    );
    panel.run(answer);
  };
  build();
  return [
    heading(link, outline, title, calculator.doc),
    el(
      "div",
      { class: "split" },
      el(
        "div",
        { class: "card form", role: "form", "aria-label": "Inputs" },
        formNode,
        settingsForm(link, outline, changed),
      ),
      el("div", { class: "card" }, panel.node),
    ),
  ];
}
