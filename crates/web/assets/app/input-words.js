// Puts a form's own labels in place of the names and flags by which the rules know its inputs.

import { spoken } from "../report/dom.js";
import { inWords } from "./control.js";

/** @typedef {import("./control.js").Input} Input @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {import("../report/report.js").Report} Report */

/** A flag, or a name with `_` in it. A plain word cannot be told from prose. */
const INPUT_NAME = /`?(?:--[a-z][a-z\d-]*|\b[a-z\d]+(?:_[a-z\d]+)+\b)`?/g;

export class InputWords {
  #inputs;

  /** @param {Input[]} inputs */
  constructor(inputs) {
    this.#inputs = inputs;
  }

  /** Outside its group, a label that another input shares needs the group's name.
   * @param {Input} input @returns {string} */
  label(input) {
    const label = spoken(input.label ?? input.name, input.doc);
    const isShared = this.#inputs.some(
      (other) => other.name !== input.name && spoken(other.label ?? "", other.doc) === label,
    );
    const isPrefixed = input.name.startsWith(`${input.group}_`);
    if (!isShared || !isPrefixed) return label;
    // A word that ends the one and starts the other is said once, as in "First weapon's attack".
    const [group, word] = [spoken(input.group_label ?? ""), label.split(/[ ']/)[0]];
    return group.endsWith(` ${word.toLowerCase()}`) ? group + label.slice(word.length) : `${group}: ${label}`;
  }

  /** A fault's message, as it stands at its field. @param {Diagnostic} fault @returns {string} */
  complaint({ input, message }) {
    const blamed = this.#named(input);
    const text = message.startsWith(`${input}: `) ? message.slice(`${input}: `.length) : message;
    const choice = (quoted, name) =>
      blamed?.choices?.includes(name) ? `“${inWords({ ...blamed, kind: "name" }, name)}”` : quoted;
    return this.#text(text.replace(/`([^`]+)`/g, choice));
  }

  /** A fault that names its field. @param {Diagnostic} fault @returns {Diagnostic} */
  located(fault) {
    const [blamed, complaint] = [this.#named(fault.input), this.complaint(fault)];
    return { ...fault, message: blamed ? `${this.label(blamed)}: ${complaint}` : complaint };
  }

  /** The report with its inputs and its notes in the form's words. @param {Report} report @returns {Report} */
  report(report) {
    const figure = ({ label, text }) => {
      const input = this.#named(label);
      return input ? { label: this.label(input), text: inWords(input, text) } : { label, text };
    };
    const block = (it) => (it.kind === "text" ? { ...it, content: this.#text(it.content) } : it);
    return { ...report, inputs: report.inputs.map(figure), blocks: report.blocks.map(block) };
  }

  /** @param {string | null | undefined} name @returns {Input | undefined} */
  #named(name) {
    return this.#inputs.find((input) => input.name === name);
  }

  /** @param {string} text @returns {string} */
  #text(text) {
    return text.replace(INPUT_NAME, (word) => {
      const input = this.#named(word.replace(/^`?(--)?|`$/g, "").replaceAll("-", "_"));
      const isWhole = word.startsWith("`") === word.endsWith("`");
      return input && isWhole ? `“${this.label(input)}”` : word;
    });
  }
}
