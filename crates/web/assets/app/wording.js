// The library's advice names the command line's flags. A page names its own fields, and omits what it has no field for.

/** The fields that stand for flags, and for the other texts that an error can point into. */
const FIELD_NAMES = new Map([
  ["--max or --min", "Goal"],
  ["--strategy", "Strategy"],
  ["--opponent", "Opponent"],
  ["--runs", "Runs"],
  ["--seed", "Seed"],
  ["--vary", "Vary"],
  ["--where", "Only where"],
  ["--set", "Settings of the rules"],
  ["expression", "Expression"],
]);
const FLAG_WITH_FIELD = /--max or --min|--(strategy|opponent|runs|seed|vary|where|set)\b/g;
const FLAG_WITHOUT_FIELD = /--(max-\w+|method|fractions|save|seconds|lines|trace|csv|json|resume|table|threads)\b/;

/** It is empty if the page can follow none of the advice. @param {string} advice @returns {string} */
function inPageWords(advice) {
  const clauses = advice.split(/(?=; |, and |, or )|(?<=\.)(?= )/).filter((clause) => !FLAG_WITHOUT_FIELD.test(clause));
  const text = clauses.join("").replace(FLAG_WITH_FIELD, (flag) => `“${FIELD_NAMES.get(flag)}”`);
  if (text === advice || text === "") return text;
  const rest = text.replace(/^[;,]? (and |or )?/, "");
  return advice.endsWith(".") ? rest.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".") : rest;
}

/** @param {string[]} hints @returns {string[]} */
export function pageHints(hints) {
  const kept = hints.map(inPageWords).filter(Boolean);
  return kept.length === 0 && hints.length > 0 ? ["the command line has options that go further"] : kept;
}

/** Rewords the notes of a report and of the reports inside it. @param {import("../report/report.js").Report} report */
export function rewordNotes(report) {
  report.notes = report.notes.map(inPageWords).filter(Boolean);
  report.blocks.filter(({ kind }) => kind === "section").forEach(({ content }) => rewordNotes(content));
}

/** The field that a place lies in, unless it lies in a file.
 * @param {{file: string}} place @returns {string | undefined} */
export function fieldOfPlace({ file }) {
  return FIELD_NAMES.get(file.startsWith("--") ? file.split(" ")[0] : file);
}

/** The name of the setting that a fault lies in.
 * @param {import("./api.js").Diagnostic} fault @returns {string | undefined} */
export function settingOf({ place }) {
  return place?.file.match(/^--set (.+)/)?.[1];
}
