// Reads a command line of the manual as a question for the editor.

import { Refusal } from "./api.js";
import { FIELDS } from "./question-fields.js";

const START = /^\s*(\$\s*)?theorycraft\s/;

/** @param {string} text @returns {boolean} */
export function isCommandLine(text) {
  return START.test(text);
}

/** The words as a shell parts them, up to any comment. @param {string} line @returns {string[]} */
function wordsOf(line) {
  const words = line.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
}

/** The new version of a `diff` is the one in the editor.
 * @param {Record<string, string>} inputs @param {string} word @returns {Record<string, string>} */
function versionOrExpression({ old }, word) {
  return !old ? { old: word } : word.endsWith(".rules") ? {} : { expr: word };
}

/** The inputs of a link to the editor. The rules are always those in the editor, so `-r` is passed over.
 * @param {string} line @param {(command: string) => string[] | undefined} fieldsOf @returns {Record<string, string>} */
export function questionIn(line, fieldsOf) {
  const [ask, ...words] = wordsOf(line.replace(START, ""));
  const refusal = (message, hint) => new Refusal([{ message, hints: [hint] }]);
  const fields = fieldsOf(ask);
  if (!fields) throw refusal(`the editor has no command \`${ask ?? ""}\``, "its commands are above the expression");
  /** @type {Record<string, string>} */
  const inputs = { ask };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, flag, joined] = word.match(/^(?:--|-(?=r$))([a-z-]+)(?:=(.*))?$/s) ?? [];
    const value = () => joined ?? words.shift() ?? "";
    if (!flag && ask === "diff") Object.assign(inputs, versionOrExpression(inputs, word));
    else if (!flag) inputs[ask === "calc" ? "calc" : "expr"] = word;
    else if (flag === "r" || flag === "rules") value();
    else if (flag === "max" || flag === "min") Object.assign(inputs, { aim: flag, goal: value() });
    else if (flag === "set") {
      const [name, text] = value().split(/=(.*)/s);
      inputs[`set.${name.trim()}`] = text;
    } else if (ask === "calc") inputs.inputs = [inputs.inputs, `${flag}=${value()}`].filter(Boolean).join("; ");
    else if (!fields.includes(flag) || (flag === "vary" && inputs.vary2)) {
      throw refusal(`the editor has no field for \`${word}\``, "leave it out, or use a terminal");
    } else inputs[flag === "vary" && inputs.vary ? "vary2" : flag] = FIELDS[flag]?.kind === "flag" ? "yes" : value();
  }
  if (!fields.includes("expr")) delete inputs.expr;
  return inputs;
}
